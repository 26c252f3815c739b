import { build } from "esbuild";

const common = { bundle: true, minify: true, outdir: "dist", legalComments: "linked" };

await build({
  ...common,
  entryPoints: ["src/extension.ts", "src/client.ts"],
  external: ["vscode", "./client.js"],
  platform: "node",
  target: "node20",
  supported: { "dynamic-import": false },
});
await build({
  ...common,
  entryPoints: ["webview/page.ts", "webview/chat.css"],
  target: "chrome120",
});
