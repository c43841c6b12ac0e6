export { openai as chat } from "./model-server-openai.ts";
