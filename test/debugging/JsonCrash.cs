using System;
using System.Collections.Generic;
using Newtonsoft.Json;

try { JsonConvert.DeserializeObject<Dictionary<string, List<int>>>("{ \"a\": [1, oops] }"); }
catch (Exception error) { Console.WriteLine(error); }
