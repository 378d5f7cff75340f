// A Pi extension. "/skip MILLISECONDS" moves Pi's clock on and fires the long timers that fall due, so that Pi's own
// cache warming acts as it would in a real pause. It adds nothing to any request.
export default function (pi) {
	const { setTimeout: set, clearTimeout: clear } = globalThis;
	const now = Date.now;
	const timers = new Map();
	const sleep = (ms) => new Promise((wake) => set(wake, ms));
	let skipped = 0;
	let warming = false;

	Date.now = () => now() + skipped;
	globalThis.setTimeout = (fire, ms, ...args) => {
		const timer = set(fire, ms, ...args);
		if (ms >= 60_000) timers.set(timer, { due: Date.now() + ms, fire: () => fire(...args) });
		return timer;
	};
	globalThis.clearTimeout = (timer) => {
		timers.delete(timer);
		clear(timer);
	};

	pi.on("cache_warming_decision", (event) => {
		warming = event.action === "warm";
	});
	pi.registerCommand("skip", {
		handler: async (ms, { sessionManager }) => {
			skipped += Number(ms);
			for (const [timer, { due, fire }] of timers) {
				if (due > Date.now()) continue;
				const entries = sessionManager.getEntries().length;
				clearTimeout(timer);
				fire();
				// A refresh ends by adding its usage to the session.
				do await sleep(5);
				while (warming && sessionManager.getEntries().length === entries);
				warming = false;
			}
		},
	});
}
