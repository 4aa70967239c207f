// The standard functions of a proxy auto-configuration script. Go supplies dnsResolve and myIpAddress.
(function (global) {
	const DAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
	const MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];

	const isAddress = (text) => /^\d+\.\d+\.\d+\.\d+$/.test(text);
	const parseAddress = (text) => text.split(".").reduce((bits, part) => (bits << 8) | Number(part), 0);

	// isInRange treats a range whose start follows its end as wrapping around.
	const isInRange = (start, value, end) => (start <= end ? start <= value && value <= end : value >= start || value <= end);

	// readClock removes a last argument "GMT" from args, and returns the current time in the zone that it selects.
	function readClock(args) {
		const zone = args[args.length - 1] === "GMT" && args.pop() ? "UTC" : "";
		const now = new Date();
		return (field) => now["get" + zone + field]();
	}

	// splitRange returns the arguments of a range's start and of its end.
	const splitRange = (args) => (args.length === 1 ? [args, args] : [args.slice(0, args.length / 2), args.slice(args.length / 2)]);

	global.alert = () => {};
	global.convert_addr = parseAddress;
	global.isPlainHostName = (host) => !/[.:]/.test(host);
	global.dnsDomainIs = (host, domain) => host.toLowerCase().endsWith(domain.toLowerCase());
	global.dnsDomainLevels = (host) => host.split(".").length - 1;
	global.localHostOrDomainIs = (host, fullName) => host === fullName || fullName.startsWith(host + ".");
	global.isResolvable = (host) => dnsResolve(host) !== null;

	global.isInNet = (host, network, mask) => {
		const address = !host || isAddress(host) ? host : dnsResolve(host);
		return Boolean(address) && ((parseAddress(address) ^ parseAddress(network)) & parseAddress(mask)) === 0;
	};

	global.shExpMatch = (text, pattern) => {
		const source = pattern.replace(/[.+^${}\\]/g, "\\$&").replace(/\*/g, ".*").replace(/\?/g, ".");
		return new RegExp("^(?:" + source + ")$").test(text);
	};

	global.weekdayRange = (...args) => {
		const get = readClock(args);
		return isInRange(DAYS.indexOf(args[0]), get("Day"), DAYS.indexOf(args[args.length - 1]));
	};

	global.timeRange = (...args) => {
		const get = readClock(args);
		const [start, end] = splitRange(args);
		const toNumber = (parts) => parts.reduce((total, part) => total * 60 + Number(part), 0);
		const now = [get("Hours"), get("Minutes"), get("Seconds")].slice(0, start.length);
		return isInRange(toNumber(start), toNumber(now), toNumber(end));
	};

	global.dateRange = (...args) => {
		const get = readClock(args);
		const [start, end] = splitRange(args);
		// Each part is a month's name, a year or a day; only the parts that are given are compared.
		const toNumber = (parts, useClock) => parts.reduce((total, part) => {
			if (MONTHS.includes(part)) return total + 100 * (useClock ? get("Month") : MONTHS.indexOf(part));
			if (part > 31) return total + 10000 * (useClock ? get("FullYear") : Number(part));
			return total + (useClock ? get("Date") : Number(part));
		}, 0);
		return isInRange(toNumber(start, false), toNumber(start, true), toNumber(end, false));
	};
})(this);
