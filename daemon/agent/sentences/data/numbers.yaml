# The numbers that every language shares. The code itself reads {clock}, {date}, {ordinal},
# {car}, {charger} and {place}, which is any one word that no phrase knows.
lists:
  number: {range: {from: 0, to: 2000, fractions: tenths}}
  percent: {range: {from: 0, to: 100, fractions: tenths}}
  kwh: {range: {from: 1, to: 200, fractions: tenths}}
  distance: {range: {from: 1, to: 9999, fractions: tenths}}
  money: {range: {from: 0, to: 999, fractions: tenths}}
  hour: {range: {from: 0, to: 24}}
  minute: {range: {from: 0, to: 59}}
  count: {range: {from: 0, to: 999, fractions: tenths}}
  year: {range: {from: 2000, to: 2100}}

expansion_rules:
  make: "(tesla [model (3|y|s|x)]|model (3|y)|leaf|zoe|bmw|i (3|4)|audi|vw|golf|polestar|volvo|kia|niro|kona|hyundai|ioniq [5|6]|skoda|enyaq|renault|nissan|mercedes|mini|mg|bolt|rivian|mach e|cupra|fiat|opel|corsa|byd)"
