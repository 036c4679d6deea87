// The app's whole back end, for both the dev server and the preview of a build. It answers after a varying delay.
function api(server) {
  server.middlewares.use("/api", async (request, response) => {
    let body = "";
    for await (const chunk of request) body += chunk;
    await new Promise((resolve) => setTimeout(resolve, Math.random() * 150));
    if (request.url === "/sign-in" && body === "open sesame") {
      response.setHeader("Set-Cookie", `session=${crypto.randomUUID()}; HttpOnly; Path=/`);
      return response.end("{}");
    }
    response.statusCode = request.url === "/notes" && request.headers.cookie?.includes("session=") ? 200 : 401;
    response.end(JSON.stringify(["Buy stamps", "Water the fern", "Return the ladder"]));
  });
}

export default {
  plugins: [{ name: "api", configureServer: api, configurePreviewServer: api }],
};
