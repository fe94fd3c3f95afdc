import { expose } from '../rpc.ts';
import { Service } from './service.ts';

expose(new Service());
