// One call of the built library, as a whole process: library-call.mjs '["METHOD", ARGUMENT…]'
import { open } from "../dist/index.js";

const [method, ...args] = JSON.parse(process.argv[2]);
const lake = await open();
const result = await lake[method](...args);
await lake.close();
if (result.ok === false) throw new Error(JSON.stringify(result));
console.log(JSON.stringify(result));
