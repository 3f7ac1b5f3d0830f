export const COUNT = new Intl.NumberFormat("en");
export const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
