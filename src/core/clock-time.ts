import type { Instant } from "./task.ts";

/** In local time: "07:00:05", with the date as well when it is not today's. */
export function formatTime(instant: Instant, now: Instant): string {
  const date = new Date(instant);
  const time = date.toTimeString().slice(0, 8).replace(/:00$/, "");
  return date.toDateString() === new Date(now).toDateString() ? time : `${time} on ${date.toDateString().slice(0, 10)}`;
}

/** The next time that the local clock shows "07:00" or "7am", or a date and time in ISO 8601. */
export function parseTime(text: string, now: Instant): Instant | undefined {
  if (/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text)) return Date.parse(text) || undefined;
  const [, hours, minutes, seconds, half] = /^(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)? ?([ap]m)?$/i.exec(text) ?? [];
  if (!hours || (!minutes && !half) || Number(hours) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "pm" ? 12 : 0) : Number(hours);
  const date = new Date(now);
  for (let day = date.getDate(); date.getTime() <= now; day++) {
    date.setTime(now);
    date.setDate(day);
    date.setHours(hour, Number(minutes ?? 0), Number(seconds ?? 0), 0);
  }
  return date.getTime();
}
