# How German is tidied before matching, and the words that several phrases share.
# In `spellings`, umlauts have already become ae, oe and ue.
please: bitte

spellings:
  'kw[/ ]?h|k w h|kilowatt[- ]?stunden?|kw[- ]stunden': kwh
  'kilometern?': km
  'meilen?': meilen
  'proz\.?|prozente?': prozent
  'hundert([a-z]*)': 'einhundert\1'
  'zwo': zwei
  'ca\.': ca
  'std\.?': stunden
  'min\.(?= \d)|mind\.?': mindestens
  'max\.': maximal
  'nen': einen
  'ne(?= \w)': eine
  'fur': fuer
  'fruh': frueh
  '(wie|so) ?viele?': '\1viel'
  'wie lang': wie lange
  '(geht|gibt|ist|sieht|steht|wird|mach|kostet|wenn|laedt|laeuft|schaut|dauert)\x27?s': '\1 es'
  'night ?watts?': nightwatt
  'wall[- ]box': wallbox
  'e[- ]?auto|elektroauto': auto
  'off[- ]?peak': nebenzeit
  'okay': ok
  '(montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonnabend|sonntag)(morgen|frueh|vormittag|mittag|nachmittag|abend|nacht)': '\1 \2'
  '(mo|di|mi|do|fr|sa|so)(?:[a-z]*tags?|ttwochs?)?\.? ?- ?(mo|di|mi|do|fr|sa|so)(?:[a-z]*tags?|ttwochs?)?': '\1 bis \2'
  '(solar|pv|ueberschuss|smart|sofort|eco|sonnen|automatik|urlaubs|schnell)[- ]?(modus|laden|ladung|betrieb)': '\1 \2'
  '(pv|solar|sonnen)[- ]?(ueberschuss|strom|energie)': '\1 \2'
  'vollladen|volladen': voll laden
  'vollgeladen|vollaufgeladen': voll geladen
  'vollmachen': voll machen

skip_words: [bitte, mal, doch, eben, einfach, eigentlich, denn, kurz, äh, ähm, hm, hmm, wohl, mir, uns, gern, gerne, ruhig,
  ca, circa, etwa, ungefähr, genau, wirklich, unbedingt, überhaupt, aktuell, momentan, derzeit, zurzeit, gerade, grad, grade]

lists:
  named_time:
    values:
      - {in: "mittag[s]", out: "12:00"}
      - {in: "mitternacht", out: "00:00"}
  past: {values: [{in: "viertel nach", out: 15}]}
  short_of:
    values:
      - {in: "halb", out: 30}
      - {in: "(viertel vor|dreiviertel|drei viertel)", out: 15}
      - {in: "viertel", out: 45}
      - {in: "(5|fünf) vor halb", out: 35}
      - {in: "(5|fünf) nach halb", out: 25}
  uhr: {values: [{in: "(uhr|h)", out: true}]}
  part:
    values:
      - {in: "(früh|morgens|vormittag[s]|in der früh[e]|am (morgen|vormittag)|frühmorgens)", out: morning}
      - {in: "(nachmittag[s]|am nachmittag)", out: afternoon}
      - {in: "(abend[s]|am abend)", out: evening}
      - {in: "(nacht[s]|in der nacht)", out: night}
  more: {values: [{in: "(mehr|dazu|drauf|zusätzlich)", out: true}]}
  another: {values: [{in: "(noch [einmal] [weitere]|nochmal|weitere|zusätzlich[e])", out: true}]}
  longer: {values: [{in: "(länger|mehr)", out: true}]}
  morning: {values: [{in: morgen, out: morning}]}
  weekday:
    values:
      - {in: "mo[ntag]", out: mon}
      - {in: "di[enstag]", out: tue}
      - {in: "mi[ttwoch]", out: wed}
      - {in: "do[nnerstag]", out: thu}
      - {in: "fr[eitag]", out: fri}
      - {in: "(sa[mstag]|sonnabend)", out: sat}
      - {in: "sonntag", out: sun}
  range_day:
    values:
      - {in: "mo[ntag[s]]", out: mon}
      - {in: "di[enstag[s]]", out: tue}
      - {in: "mi[ttwoch[s]]", out: wed}
      - {in: "do[nnerstag[s]]", out: thu}
      - {in: "fr[eitag[s]]", out: fri}
      - {in: "sa[mstag[s]]", out: sat}
      - {in: "so[nntag[s]]", out: sun}
  days:
    values:
      - {in: "((werk|wochen|arbeits)tag[s|e|en]|werktäglich|unter der woche)", out: mon-fri}
      - {in: "(wochenend(s|en)|(jedes|immer am) wochenende)", out: sat-sun}
      - {in: "montags", out: mon}
      - {in: "dienstags", out: tue}
      - {in: "mittwochs", out: wed}
      - {in: "donnerstags", out: thu}
      - {in: "freitags", out: fri}
      - {in: "samstags", out: sat}
      - {in: "sonntags", out: sun}
  month:
    values:
      - {in: "(januar|jänner)", out: 1}
      - {in: "februar", out: 2}
      - {in: "märz", out: 3}
      - {in: "april", out: 4}
      - {in: "mai", out: 5}
      - {in: "juni", out: 6}
      - {in: "juli", out: 7}
      - {in: "august", out: 8}
      - {in: "september", out: 9}
      - {in: "oktober", out: 10}
      - {in: "november", out: 11}
      - {in: "dezember", out: 12}
  days_ahead:
    values:
      - {in: "(heut[e]|heutige[n|s])", out: 0}
      - {in: "(morgen|morgige[n|s])", out: 1}
      - {in: "übermorgen", out: 2}
  minutes_named:
    values:
      - {in: "[ne|eine|einer] halbe[n] stunde", out: 30}
      - {in: "[eine|einer] viertelstunde", out: 15}
      - {in: "[eine|einer] dreiviertelstunde", out: 45}
      - {in: "(anderthalb|eineinhalb) stunden", out: 90}
      - {in: "zweieinhalb stunden", out: 150}
  level:
    values:
      - {in: "([ganz|komplett] voll|[das] maximum|vollständig|komplett)", out: 100}
      - {in: "(halb voll|halbvoll|(die|zur) hälfte)", out: 50}
  minus: {values: [{in: "(minus|-)", out: true}]}
  once: {values: [{in: "sobald", out: true}]}
  wenn: {values: [{in: "wenn", out: true}]}
  while: {values: [{in: "(solange|während)", out: true}]}
  until: {values: [{in: "bis [spätestens] [zum|zur|um|am]", out: true}]}
  by: {values: [{in: "(spätestens [um|am|bis]|vor)", out: true}]}
  at: {values: [{in: "(um|gegen|so gegen|so um)", out: true}]}
  for: {values: [{in: "(für|fürs)", out: true}]}
  next: {values: [{in: "nächste[n|r|m]", out: true}]}
  mode:
    values:
      - {in: "(solar|pv|sonne[n]|überschuss|photovoltaik) [überschuss|strom|energie]", out: solar}
      - {in: "(smart[e|es|en]|eco|intelligent[e|es|en]|günstig[es]|sparmodus)", out: smart}
      - {in: "(sofort|schnell)", out: now}
  limit:
    values:
      - {in: "(mindest(ladung|ladestand|stand|akkustand|reserve)|[akku]reserve|minimum|untergrenze)", out: min_percent}
      - {in: "(lade(limit|grenze|obergrenze)|obergrenze|maximale[n|r] (ladung|ladestand))", out: fill_percent}
      - {in: "(preis(limit|grenze|obergrenze|deckel)|(höchst|maximal)preis|maximale[n|r] (preis|strompreis))", out: max_price}
  relation:
    values:
      - {in: "(unter|(weniger|billiger|günstiger|niedriger) als)", out: below}
      - {in: "(höchstens|maximal)", out: to}
      - {in: "(über|(mehr|teurer|höher) als)", out: above}
  side:
    values:
      - {in: "(nach|später als)", out: after}
      - {in: "(vor|früher als)", out: before}

expansion_rules:
  the: "(der|die|das|den|dem|des|mein[e|en|em|er|es]|unser[e|en|em|er|es])"
  i: "(ich|wir)"
  car: "([<the>] [akku (vom|des|von)] {car}|[<the>] (<make>|auto[s]|wagen|fahrzeug|karre|akku[s]|batterie|autoakku|stromer))"
  charger: "([<the>] (wallbox|lade(station|gerät|punkt|säule|box)|lader|charger) [[in der] {charger}]|[<the>] {charger} [wallbox])"
  it: "(es|er|sie|<car>)"
  thing: "(es|ihn|sie|<car>|<charger>)"
  charging: "[<the>] [aktuelle[n]|laufende[n]] ([auf]laden|[auf]ladung|ladevorgang)"
  charge: "[auf]laden"
  charge_now: "(lad[e]|laden sie|tank[e])"
  power: "[der] strom"
  price: "[<the>] [aktuelle[r|n]] (preis[e]|strompreis[e]|tarif|börsenpreis|stromtarif)"
  off_peak: "[<the>|zur|zum] (nebenzeit[en]|nebentarif[zeit]|nieder(tarif|tarifzeit)|niedrigtarif|nacht(tarif|strom)|nt|schwachlast[zeit|tarif]|spar(tarif|zeit)|(günstig|billig)(e|en|er|em|es) (zeit[en|raum|fenster]|tarif|strom|stunden|phase|fenster))"
  peak: "[<the>|zur|zum] (haupt(zeit[en]|tarif)|hochtarif[zeit]|ht|spitzen(zeit[en]|tarif)|tagstrom|teure[n|r|m] (zeit[en]|tarif|strom))"
  cheap: "(günstig[er]|billig[er]|niedrig)"
  goal: "([lade]ziel[e|s]|zielladung|ladeplan|zeitplan|abfahrt[szeit]|timer)"
  remove: "(lösch[e]|entfern[e]|streich[e]|vergiss|stornier[e]|verwirf|deaktivier[e])"
  to_remove: "(löschen|entfernen|streichen|stornieren|verwerfen|aufheben|zurücksetzen|deaktivieren|weg)"
  set: "(stell[e]|setz[e]|schalt[e]|wechsel|wechsle|änder[e]|mach[e]|geh[e])"
  to_set: "([ein|um]stellen|setzen|[um]schalten|wechseln|ändern|festlegen)"
  about: "(mindestens|rund|so|wenigstens|knapp|gut)"
  percent_sign: "(%|prozent)"
  percent: "[<about>] ({percent} <percent_sign>|{level:percent})"
  any_percent: "(<percent>|[<about>] {percent})"
  kwh: "[<about>] {kwh} kwh"
  distance: "[<about>] ({distance:km} km|{distance:miles} meilen)"
  range: "[[eine] reichweite (von|für)] <distance> [reichweite]"
  amount: "(<percent> [akku|ladung|ladestand]|<kwh>|<range>)"
  per_kwh: "(pro|je|die|/) kwh"
  cents: "(cent[s]|ct|rappen)"
  currency: "(€|euro|eur|franken|chf)"
  money: "[{minus}] ({money:cents} <cents>|{money:price} <currency>|{money:number}) [<per_kwh>]"
  marked_time: "({clock} [{uhr:literal}]|{hour} {uhr:literal} [{5..59:minute}]|{named_time:clock}|({past:minute}|{short_of:minutes_to}|{1..25:minute} nach|{5..25:minutes_to} vor) {hour} [uhr])"
  time: "(<marked_time>|{hour} [{10..59:minute}])"
  day_of_month: "({1..31:day} ,|{1..31:day} ten|{ordinal:day})"
  date: "(<day_of_month> [{month} [{year}]]|{1..31:day} {month} [{year}]|{date} [,])"
  day: "({days_ahead}|[diesen|kommenden|{next}] {weekday} [[,] (den|dem) <date>]|<date>)"
  span: "[[die|den] nächste[n]|{another:longer}] ({count:span_hours} [{another:longer}] (stunde[n]|h) [[und] {count:span_minutes} minuten]|{count:span_minutes} (minute[n]|min)|{minutes_named:span_minutes}|{count:span_days} tag[e|en]|{count:span_weeks} woche[n]) [{longer}]"
  now: "(jetzt|sofort|gleich|direkt|nun|umgehend|unverzüglich|im moment|erstmal|erst einmal|vorerst|fürs erste|schon|bereits)"
  if: "[aber] (falls|sofern|vorausgesetzt [,]|{wenn:maybe_when}|{once:when}|{while:during})"
