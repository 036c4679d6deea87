import { svelte } from "@sveltejs/vite-plugin-svelte";

export default { plugins: [svelte({ configFile: false })], preview: { host: "127.0.0.1", strictPort: true } };
