import { expose } from '../rpc.ts';
import { Service } from './service.ts';

const service = new Service();
expose(service, () => service.checkServer());
