// A network on loopback. Every connection through it is delayed each way, and all share one bandwidth.
import { once } from "node:events";
import net from "node:net";

const PACKET = 6000;

export function slowLink({ roundTripMs, megabits }) {
  const busyUntil = { up: 0, down: 0 };
  const servers = [];

  /** Connections take turns, a few packets each. */
  function carry(from, to, direction) {
    let [waiting, isSending, hasEnded] = [Buffer.alloc(0), false, false];
    const later = (act, at) => setTimeout(act, at - performance.now());
    let arrived = Promise.resolve();
    const deliver = (act, sentAt) => {
      const due = new Promise((resolve) => later(resolve, sentAt + roundTripMs / 2));
      arrived = arrived.then(() => due).then(act);
    };
    function send() {
      isSending = waiting.length > 0;
      if (!isSending)
        return hasEnded && deliver(() => to.end(), Math.max(performance.now(), busyUntil[direction]));
      const packet = waiting.subarray(0, PACKET);
      waiting = waiting.subarray(PACKET);
      const startsAt = Math.max(performance.now(), busyUntil[direction]);
      busyUntil[direction] = startsAt + (packet.length * 8) / (megabits * 1000);
      deliver(() => to.write(packet), busyUntil[direction]);
      later(send, startsAt);
    }
    from.on("data", (bytes) => ((waiting = Buffer.concat([waiting, bytes])), isSending || send()));
    from.on("end", () => ((hasEnded = true), isSending || send()));
    from.on("error", () => to.destroy());
  }

  return {
    /** A port that leads over the link to the one that `target` gives. */
    async open(target) {
      const server = net.createServer({ noDelay: true }, (near) => {
        const far = net.connect({ port: target(), host: "127.0.0.1", noDelay: true });
        carry(near, far, "up");
        carry(far, near, "down");
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      servers.push(server);
      return server.address().port;
    },
    close: () => servers.forEach((server) => server.close()),
  };
}

/** Runs in the page, and gives each of its requests with its start and end. */
export function requestSpans() {
  const spanOf = ({ name, startTime, responseEnd }) =>
    `${name.split("/").pop().slice(0, 28)} ${startTime | 0}-${responseEnd | 0}`;
  return performance.getEntriesByType("resource").map(spanOf).join(", ");
}
