export const COUNT = new Intl.NumberFormat("en");
export const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function dayOf(time: string): string {
  const day = DAY.format(new Date(time));
  return day === DAY.format(new Date()) ? "Today" : day;
}
