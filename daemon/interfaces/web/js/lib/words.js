// Amounts as people read them.

const decimals = (least, most) => ({ minimumFractionDigits: least, maximumFractionDigits: most });
const ONE_DECIMAL = new Intl.NumberFormat("en", decimals(1, 1));
const WHOLE = new Intl.NumberFormat("en", decimals(0, 0));
const brief = (value) => (value < 1000 ? ONE_DECIMAL : WHOLE).format(value);
const withUnit = (number, unit) => `${number}\u00a0${unit}`;

export const percent = (value) => withUnit(WHOLE.format(value), "%");
export const kw = (value) => withUnit(ONE_DECIMAL.format(value), "kW");
export const kwh = (value) => withUnit(brief(value < 10_000 ? value : value / 1000), value < 10_000 ? "kWh" : "MWh");
export const count = (number, noun) => `${WHOLE.format(number)} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

export const without = (text, sentences) => sentences.reduce((rest, sentence) => rest.replace(sentence, ""), text);

/** What a goal asks for, exactly as it was given. */
export const level = (goal) => (goal.percent === null ? withUnit(goal.energy_kwh, "kWh") : withUnit(goal.percent, "%"));

export class Money {
  constructor(currency) {
    const style = { style: "currency", currency, currencyDisplay: "narrowSymbol", signDisplay: "negative" };
    this.currency = currency;
    const [exact, whole] = [style, { ...style, ...decimals(0, 0) }].map((each) => new Intl.NumberFormat("en", each));
    this.amount = (value) => (Math.abs(value) < 10_000 ? exact : whole).format(value);
    this.price = new Intl.NumberFormat("en", {
      ...style,
      ...decimals(2, 3),
      trailingZeroDisplay: "stripIfInteger",
    }).format;
  }
}
