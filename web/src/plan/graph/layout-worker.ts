import { layOut } from "./layout.ts";

addEventListener("message", ({ data }: MessageEvent<string>) => postMessage(layOut(JSON.parse(data))));
