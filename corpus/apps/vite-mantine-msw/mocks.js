import { delay, http, HttpResponse } from "msw";
import { setupWorker } from "msw/browser";

const users = ["Ada", "Alan", "Grace"];

export const worker = setupWorker(
  http.get("/api/users", async ({ request }) => {
    await delay(200);
    return HttpResponse.json(users.filter((user) => user.includes(new URL(request.url).searchParams.get("q"))));
  }),
  http.post("/api/users", async ({ request }) => {
    users.push((await request.json()).name);
    await delay(300);
    return HttpResponse.json({});
  }),
);
