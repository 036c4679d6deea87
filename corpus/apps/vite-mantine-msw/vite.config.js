export default {
  cacheDir: ".vite",
  esbuild: { jsx: "automatic" },
  optimizeDeps: { entries: ["index.html"] },
  server: { host: "127.0.0.1", strictPort: true },
};
