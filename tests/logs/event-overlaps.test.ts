// Event exports that hold the same events, but not in the same words.
import { expect, test } from "vitest";
import { logWorld } from "../support/logs.ts";

const viewer = (day: string, clocks: string[]) =>
  `Level,Date and Time,Source,Event ID,Task Category\n${clocks.map((clock) => `Error,${day} ${clock},Disk,7,None,Bad block\n`).join("")}`;
const numbered = (day: string, clocks: Record<number, string>) =>
  `TimeCreated,Id,ProviderName,RecordId,MachineName,Message\n${Object.entries(clocks)
    .map(([number, clock]) => `${day} ${clock},7,Disk,${number},web1,Bad block\n`)
    .join("")}`;
const hours = (day: string, ...all: number[]) =>
  viewer(
    day,
    all.map((hour) => `${hour}:00:00`),
  );
/** Events of the 14th, each as "hour level provider id". */
const partsOf = (events: string[]) => events.map((event) => event.split(" "));
const listed = (month: string, ...events: string[]) =>
  `Level,Date and Time,Source,Event ID,Task Category\n${partsOf(events)
    .map(([hour, level, provider, id]) => `${level},${month}-14 ${hour}:00:00Z,${provider},${id},None,Größe ${id}\n`)
    .join("")}`;
const selected = (month: string, ...events: string[]) =>
  `TimeCreated,Id,ProviderName,UserId,Message\n${partsOf(events)
    .map(
      ([hour, , provider, id]) => `${month}-14 ${hour}:00:00Z,${id},Microsoft-Windows-${provider},S-1-5,Gr??e ${id}\n`,
    )
    .join("")}`;
const unrendered = (month: string, ...events: string[]) =>
  partsOf(events)
    .map(
      ([hour, , provider, id]) =>
        `<Event xmlns="x"><System><Provider Name="${provider}"/><EventID>${id}</EventID><TimeCreated SystemTime="${month}-14T${hour}:00:00.5Z"/><EventRecordID>${hour}</EventRecordID><Computer>db1</Computer></System><EventData><Data>C:</Data></EventData></Event>\n`,
    )
    .join("");
const DAY = ["10 Error Disk 7", "11 Information Dns 1", "12 Error Dns 2", "13 Warning Disk 51", "14 Error Disk 11"];
const only = (word: string) => DAY.filter((event) => event.includes(word));
const NIGHTLY = ["01 Information Backup 1", "02 Information Backup 2", "23 Information Backup 3"];
const hoursOf = (list: string) => list.replace(/\d+/g, "$&:00:00");
const UNEVEN = Array.from({ length: 12 }, (_, n) => new Date(43_200_000 + n * n * 1000).toISOString().slice(11, 19));
const MINUTE = Array.from({ length: 60 }, (_, n) => `12:00:${String(n).padStart(2, "0")}`);
/** Ten kinds of event, in place of one. */
const varied = (csv: string) => csv.replace(/(\d),Disk,7/g, "$1,Disk,$1");
const twice = (times: string[]) => times.flatMap((time) => [time, time]);
const inSummer = (times: string[]) => times.join(" ").replace(/\b12:(?=\d\d:)/g, "10:");
const AUTUMN = "25.10.2026";

/** Each case has a month of its own, so that one import does for all. Its times are in UTC. */
const CASES: [name: string, month: string, files: Record<string, string>, times: string][] = [
  [
    "an export that Excel saved without seconds counts once, and twins within a minute twice",
    "2026-01",
    {
      "a.csv": viewer("14.01.2026", ["11:05:10", "11:05:40", "11:06:00"]),
      "a saved.csv": viewer("14.01.2026", ["11:05", "11:05", "11:06", "11:06", "11:07"]),
    },
    "10:05:10 10:05:40 10:06:00 10:06:00 10:07:00",
  ],
  [
    "without seconds, record numbers still tell events apart, and an export without a server still finds its own",
    "2026-02",
    {
      "b.csv": numbered("14.02.2026", { 1: "11:05:10", 2: "11:06:10", 4: "11:07:10" }),
      "b saved.csv": numbered("14.02.2026", { 1: "11:05", 3: "11:06" }),
      "b viewer.csv": viewer("14.02.2026", ["11:05", "11:06", "11:06", "11:07"]),
    },
    "10:05:10 10:06:00 10:06:10 10:07:10",
  ],
  [
    "exports with seconds keep events of one minute apart",
    "2025-12",
    { "c.csv": viewer("14.12.2025", ["11:05:00"]), "d.csv": viewer("14.12.2025", ["11:05:30"]) },
    "10:05:00 10:05:30",
  ],
  [
    "two folders keep an event that they share by chance",
    "2026-03",
    { "Logs/alpha/System.csv": hours("14.03.2026", 15, 14), "Logs/beta/System.csv": hours("14.03.2026", 15, 13) },
    "12:00:00 13:00:00 14:00:00 14:00:00",
  ],
  [
    "exports of one log in three folders count once, also where one was filtered",
    "2025-11",
    {
      "monday/System.csv": hours("14.11.2025", 15, 14, 13, 12, 11),
      "tuesday/System.csv": hours("14.11.2025", 16, 15, 14),
      "desktop/errors.csv": hours("14.11.2025", 15, 12),
    },
    "10:00:00 11:00:00 12:00:00 13:00:00 14:00:00 15:00:00",
  ],
  [
    "two servers in one folder keep the events that both have",
    "2025-01",
    {
      "left.csv": listed("2025-01", ...NIGHTLY, "10 Error Disk 7"),
      "right.csv": listed("2025-01", ...NIGHTLY, "11 Error Disk 7"),
      "piece of left.csv": listed("2025-01", "02 Information Backup 2", "10 Error Disk 7"),
      "piece of either.csv": listed("2025-01", "01 Information Backup 1"),
    },
    hoursOf("01 01 02 02 10 11 23 23"),
  ],
  [
    "so do two servers that only their files' names tell apart",
    "2025-02",
    {
      "System_web1.csv": listed("2025-02", ...NIGHTLY, "10 Error Disk 7"),
      "System_web2.csv": listed("2025-02", ...NIGHTLY, "11 Error Dns 2"),
    },
    hoursOf("01 01 02 02 10 11 23 23"),
  ],
  [
    "one log, filtered by level and by provider",
    "2025-03",
    {
      "try1/errors.csv": listed("2025-03", ...only("Error")),
      "try2/disk.csv": listed("2025-03", ...only("Disk")),
      "try3/dns.csv": listed("2025-03", ...only("Dns")),
    },
    hoursOf("10 11 12 13 14"),
  ],
  [
    "one log, with other columns, full names of providers and only ASCII",
    "2025-04",
    { "viewer/all.csv": listed("2025-04", ...DAY), "script/all.csv": selected("2025-04", ...DAY) },
    hoursOf("10 11 12 13 14"),
  ],
  [
    "one log, as XML without messages and as a filtered CSV",
    "2025-05",
    { "xml/all.xml": unrendered("2025-05", ...DAY), "csv/errors.csv": listed("2025-05", ...only("Error")) },
    hoursOf("10 11 12 13 14"),
  ],
  [
    "two servers that keep one schedule, and say different things",
    "2025-06",
    { "up.csv": listed("2025-06", ...NIGHTLY), "down.csv": listed("2025-06", ...NIGHTLY).replaceAll("Größe", "Down") },
    hoursOf("01 01 02 02 23 23"),
  ],
  [
    "one log at uneven times, in two languages",
    "2025-07",
    {
      "en/all.csv": varied(viewer("14.07.2025", UNEVEN)),
      "de/all.csv": varied(viewer("14.07.2025", UNEVEN)).replaceAll("Bad", "Fehlerhafter"),
    },
    inSummer(UNEVEN),
  ],
  [
    "a named server's log in two languages, without record numbers",
    "2024-07",
    {
      "Logs/web1/en.csv": varied(viewer("14.07.2024", UNEVEN)),
      "Logs/web1/en again.csv": varied(viewer("14.07.2024", UNEVEN.slice(1))),
      "Logs/web1/de.csv": varied(viewer("14.07.2024", UNEVEN)).replaceAll("Bad", "Fehlerhafter"),
    },
    inSummer(UNEVEN),
  ],
  [
    "a named server's log, filtered by two texts whose events often share a second",
    "2024-08",
    {
      "Logs/web1/bad.csv": varied(viewer("14.08.2024", MINUTE.slice(0, 30))),
      "Logs/web1/good.csv": varied(viewer("14.08.2024", MINUTE.slice(18))).replaceAll("Bad", "Good"),
    },
    inSummer([...MINUTE.slice(0, 30), ...MINUTE.slice(18)].sort()),
  ],
  [
    "two servers that report the same outages, each in its own words",
    "2025-08",
    {
      "north.csv": viewer("14.08.2025", UNEVEN).replaceAll("Bad", "North has a bad"),
      "south.csv": viewer("14.08.2025", UNEVEN).replaceAll("Bad", "South has a bad"),
    },
    inSummer(twice(UNEVEN)),
  ],
  [
    "clones with one schedule and different roles",
    "2025-09",
    {
      "data.csv": listed("2025-09", ...NIGHTLY, "10 Information Sql 17"),
      "shop.csv": listed("2025-09", ...NIGHTLY, "11 Information Was 5186"),
    },
    hoursOf("01 01 02 02 10 11 23 23"),
  ],
  [
    "clones whose events have the same numbers",
    "2024-01",
    {
      "vm1.csv": numbered("14.01.2024", { 1: "11:00:00", 2: "12:00:00" }).replaceAll(",web1,", ",,"),
      "vm2.csv": numbered("14.01.2024", { 1: "11:00:00", 2: "13:00:00" }).replaceAll(",web1,", ",,"),
    },
    hoursOf("10 10 11 12"),
  ],
  [
    "two logs of one server use the same number, and one event's provider has two names",
    "2024-02",
    {
      "system.csv": numbered("14.02.2024", { 1: "11:00:00", 2: "12:00:00" }),
      "application.csv": numbered("14.02.2024", { 1: "11:00:00" }).replace("Disk", "Shop").replace("Bad", "Sold a"),
      "renamed.csv": numbered("14.02.2024", { 2: "12:00:00" }).replace("Disk", "Storage"),
    },
    hoursOf("10 10 11"),
  ],
  [
    "without providers and messages, the level tells events apart",
    "2024-03",
    {
      "Logs/web1/few.csv": "TimeCreated,Id,Level\n2024-03-14T10:00:00Z,1,Warning\n2024-03-14T11:00:00Z,41,Error\n",
      "Logs/web1/more.csv": listed("2024-03", "10 Information Power 1", "11 Critical Power 41"),
    },
    hoursOf("10 10 11"),
  ],
  [
    "an event of the repeated hour counts once, whether or not an export shows its pass",
    "2026-10",
    {
      "Logs/web1/shows.csv": viewer(AUTUMN, ["01:50:05", "02:20:05", "02:50:05", "02:10:05", "02:20:05", "03:10:05"]),
      "Logs/web1/starts late.csv": viewer(AUTUMN, ["03:10:05", "02:40:05", "02:10:05"]),
      "Logs/web1/saved.csv": viewer(AUTUMN, ["02:10", "02:20", "02:40"]),
    },
    "23:50:05 00:20:05 00:40:05 00:50:05 01:10:05 01:20:05 02:10:05",
  ],
];

test("each event counts once", { tags: "long" }, async () => {
  const w = logWorld();
  const paths = CASES.flatMap(([, , files]) => Object.entries(files).map(([name, text]) => w.write(name, text)));
  const { files } = await w.importPaths(paths, { timezone: "Europe/Berlin" });
  expect(files.filter(({ outcome }) => outcome !== "new")).toEqual([]);
  expect(files.filter(({ warning }) => warning?.includes("--server"))).toHaveLength(1);
  const found = await w.values(`select strftime(occurred_at, '%Y-%m'),
    string_agg(strftime(occurred_at, '%H:%M:%S'), ' ' order by occurred_at) from windows_events group by all`);
  for (const [name, month, , times] of CASES) expect.soft(Object.fromEntries(found)[month], name).toBe(times);
});
