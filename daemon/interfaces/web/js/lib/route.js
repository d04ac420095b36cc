// The address after `#/`: a view, and in the charging view a charger.

export function readRoute() {
  const [view, query] = location.hash.slice(2).split("?");
  return { view, charger: new URLSearchParams(query).get("charger") };
}

export const linkTo = (view, charger) => `#/${view}${charger ? `?${new URLSearchParams({ charger })}` : ""}`;
