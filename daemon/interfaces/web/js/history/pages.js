// Charges a page at a time, newest first. A place is `{ end, skip }`: many chargers may plug in within one second, so a
// page starts with the second in which the one before ended, and skips what that one showed of it.

const PAGE_SIZE = 30;

export const FIRST_PLACE = { end: null, skip: 0, before: 0 };

export async function loadPage(api, query, { end, skip }) {
  const history = (more) => api.call("car_charger.history", { ...query, ...more });
  if (end === null) return history({ limit: PAGE_SIZE });
  const [totals, { charges }] = await Promise.all([history({ limit: 0 }), history({ end, limit: skip + PAGE_SIZE })]);
  return { ...totals, charges: charges.slice(skip) };
}

export function placeAfter(place, charges) {
  const last = charges.at(-1).plug_in;
  const end = new Date(Date.parse(last) + 1000).toISOString();
  const shown = charges.filter((charge) => charge.plug_in === last).length;
  return { end, skip: shown + (end === place.end ? place.skip : 0), before: place.before + charges.length };
}
