import { expose } from '../rpc.ts';
import { Playground } from './playground.ts';

expose(new Playground());
