# Phrases that may stand anywhere in a request: who, how much, when and on what condition.
intents:
  inversion:
    data:
      - sentences: ["(soll[te|en]|muss|müssen|sind|werde[n]|kann|darf|hab[e]|brauch[e|en]|lad[e]|laden|fahr[e]|starte|stoppe) (ich|wir)", "(soll[te]|muss|ist|wird|kann|darf|hat|braucht) (<it>|<charger>)"]
  opening:
    data:
      - sentences: ["(nein|nee|ne|sorry|moment|halt|warte|ach nee|ach nein|quatsch) ,", "(ach|ups|sorry|korrektur|planänderung|entschuldigung)"]
        slots: {correction: true}
      - sentences: ["(ja|gut|also|na|so|super|prima|alles klar|oh|sag|hör zu)"]
  break:
    data:
      - sentences: [",", "und", "dann", "aber", "außerdem", "danach", "also", "deshalb"]
      - sentences: ["?"]
        slots: {question: true}
  detail_around_others:
    data:
      - sentences:
          - "[<i>] (fahr[e|en]|muss|müssen|will|geh[e]|starte) [<i>] {details} (los|ab|weg|(los|ab|weg)fahren|zur arbeit|aus dem haus|raus|zum (flughafen|bahnhof|arzt)|ins büro)"
        slots: {leaving: true}
      - sentences: ["[<i>] hab[e|en] {details} [einen|eine] [wichtigen|frühen|lange] (termin|fahrt|frühschicht|flug)"]
        slots: {leaving: true, event: true}
      - sentences: ["(füg[e] {details} hinzu|(pack[e]|tu) {details} (rein|drauf|dazu))"]
        slots: {add: true}
  detail:
    data:
      # Politeness and fillers
      - sentences: ["(kannst|könntest|würdest|magst) du [vielleicht]", "(können|könnten|würden) sie", "(können|könnten) wir", "(ok|ja) ?"]
        slots: {polite: true}
      - sentences: ["vielleicht", "eventuell", "wie wäre es mit", "ich glaube"]
        slots: {doubt: true}
      - sentences:
          - "(hey|hi|hallo|ok|moin|servus|guten (morgen|abend|tag))"
          - "(nightwatt|computer|alexa|assistent|google|siri)"
          - "(danke [schön|sehr|dir]|dankeschön|vielen dank|besten dank)"
          - "(für mich|wenn möglich|wenn es geht|sei so (gut|nett|lieb)|du (kannst|darfst|sollst)|lass|übrigens|zur info|wieder|los)"
          - "(es|er|ihn|<charger>|(an|in|bei) <charger>|(für|beim|bei|in|ins|im|vom|von|fürs) <car>)"
          - "(<i> (hab[e]|haben) [<thing>] (an|ein)gesteckt|<it> ist (an|ein)gesteckt|ich bin (zu hause|zuhause|daheim))"
          - "(ich hab[e] es eilig|es eilt|ich muss (nachher|später|gleich|bald) [noch] [einmal] (weg|los)|ich brauch[e] (es|ihn|<car>) (nachher|später|gleich|bald) [noch]|es ist dringend|das reicht|es reicht|<power> ist zu teuer|es ist zu teuer|<it> ist fast leer|die sonne scheint|zur sicherheit|sicherheitshalber|ausnahmsweise|diesmal|für die arbeit|wie immer)"
      - sentences: ["<car>"]
        slots: {vehicle: true}
      - sentences: ["[für|an|bei] (beide[n]|alle[n]) [autos|wallboxen|ladestationen]"]
        slots: {all: true}
      - sentences:
          - "(lieber|besser|stattdessen|ich mein[t]e)"
          - "(mach[e] [es|das|daraus|draus]|änder[e] (es|das) auf|nimm|sagen wir|(erhöh[e]|reduzier[e]) [es|das] auf)"
          - "(draus|daraus)"
        slots: {correction: true}
      - sentences: ["(auch|ebenfalls|ebenso)", "(das gleiche|dasselbe) [für]"]
        slots: {also: true}
      - sentences:
          - "([<i>] (brauch[e|en]|bräuchte|benötige[n]|will|wollen|möchte[n]|hätte[n]|muss|müssen) [<i>])"
          - "(soll[te|en]|braucht) [<it>]"
          - "(sorg[e] dafür|dafür sorgen|sicherstellen|schauen|stell[e] sicher|schau|sieh zu|achte darauf) [,] dass"
          - "(damit|so dass|sodass) [<i>]"
          - "[<i>] (möchte|will) [,] dass [du]"
          - "(bring[e]|gib|reichen|reicht|genügen)"
        slots: {want: true}
      - sentences: ["(sein|haben|werden|ist|sind|hat|hab[e]|erreichen|bringen|drin|im akku|stehen)"]
        slots: {verb: true}
      - sentences: ["<now>", "(mit voller (leistung|power)|so schnell wie möglich|schnell|dringend|manuell)"]
        slots: {now: true}
      - sentences: ["(trotzdem|dennoch|egal [,] (was es kostet|wie teuer [es ist]|zu welchem preis)|[der] preis [ist] egal|koste es [,] was es wolle|auch wenn es teuer ist)"]
        slots: {anyway: true}
      - sentences: ["(nur [noch|dann]|ausschließlich)"]
        slots: {only: true}
      - sentences: ["(immer|ab (jetzt|sofort)|stets|generell|grundsätzlich|künftig|in zukunft|standardmäßig|jeweils)"]
        slots: {always: true}
      - sentences: ["(möglichst (günstig|billig)|so (günstig|billig) wie möglich)"]
        slots: {cheaply: true}
      - sentences: ["(bereit|fertig|[ab]fahrbereit|abfahrtbereit|startklar)"]
        slots: {ready: true}
      - sentences: ["[auf]geladen"]
        slots: {ready: true, participle: true}
      - sentences:
          - "(abfahrt [ist]|los geht es|losfahren|<i> fahr[e|en]|fahr[e] ich)"
        slots: {leaving: true}

      - sentences: ["(zu|der|die|das|den|dem|am|mit|von|noch|so|dass|da|zur verfügung)"]
        slots: {glue: true}

      # Amounts
      - sentences: ["[mit|von|zu] <amount>", "{number}"]
      - sentences: ["(bei|ab) (<amount>|{25..100:number})"]
        slots: {at_level: true}
      - sentences: ["(auf|bis [auf|zu]) (<amount>|{25..100:percent})", "auf {13..24:percent}", "[genug [strom|akku|ladung]] für <range>"]
        slots: {aim: true}
      - sentences: ["[einen|mit [einem]] volle(n|m) akku", "[eine] volle (ladung|batterie)"]
        slots: {percent: 100}
      - sentences: ["{another:more} (<percent>|<kwh>|<range>) [mehr|dazu|drauf|rein]", "(<percent>|<kwh>|<range>) ({more}|rein|hinzufügen)", "um <percent>"]
        slots: {add: true}
      - sentences: ["bis (<it> (bei|auf|zu) <percent> ist|<it> <percent> (ist|hat|erreicht [hat])|<percent> erreicht (sind|ist))", "nach <kwh>"]
        slots: {until: true}

      # Times
      - sentences:
          - "({by}|{at}|{for}) <time>"
          - "<marked_time>"
          - "[{by}|am|{for} [den]|von|vom] <day> [{part}|{morning:part}] [<time>]"
          - "{part}"
          - "[{for}] <span> [lang]"
      - sentences: ["{until} <time>", "{until} {part}"]
        slots: {maybe_by: true}
      - sentences: ["{until} <day> [{part}|{morning:part}] [<time>]", "bis zum {1..31:day}"]
        slots: {maybe_by: true, until_day: true}
      - sentences: ["[{for}] diese nacht"]
        slots: {days_ahead: 0, part: night}
      - sentences: ["[{for}] (über nacht|die [ganze] nacht)"]
        slots: {days_ahead: 0, part: night, overnight: true}
      - sentences: ["({until}|{for}) wochenende"]
        slots: {weekday: sat}
      - sentences: ["{until} ende der woche"]
        slots: {weekday: sun}
      - sentences: ["[{until}] nächste[r] woche"]
        slots: {next_week: true}
      - sentences: ["in <span>"]
        slots: {at: true}
      - sentences: ["(innerhalb [von]|binnen) <span>"]
        slots: {by: true}
      - sentences:
          - "[an|für|jeden] [den|allen|die|alle|jedem] {days:repeat}"
          - "[von|für|jeden] {range_day:weekday} bis {range_day:last_weekday}"
      - sentences: ["am wochenende"]
        slots: {repeat: sat-sun}
      - sentences: ["[für] jede[n] (tag|nacht|woche|{morning:part}|{weekday} [{morning:part}])", "(täglich|wöchentlich)"]
        slots: {every: true}
      - sentences: ["außer [am|an] ({weekday:except}|{days:except}) [und ({weekday:except}|{days:except})]"]
      - sentences: ["bis (<off_peak> [beginnt|anfängt|startet|ist|gilt]|zum beginn <off_peak>|(es|<power>) [wieder] <cheap> (ist|wird))"]
        slots: {until_off_peak: true}

      # The past
      - sentences: ["[im|in|für|von|vom] {period}", "[im|für|vom] {month} [{year}]", "[im jahr] {year}", "letzten {weekday}"]
      - sentences: ["seit [anfang] ({period}|{month}|{weekday})"]
        slots: {since: true}
      - sentences: ["[in|für] [den|die|der] (letzten|vergangenen) ({count:past_days} tage[n]|{count:past_weeks} wochen|{count:past_months} monate[n])"]

      # Conditions
      - sentences: ["<if> <test> [und [wenn] <test>] [[,] (sonst|ansonsten) (nicht|warte[n])]"]
      - sentences: ["[in|im|während|mit|bei|zu] <off_peak>", "außerhalb <peak>"]
        slots: {if_off_peak: true, during: true}

lists:
  period:
    values:
      - {in: "gestern", out: yesterday}
      - {in: "[der|die] ((letzte|vergangene)[n] nacht|gestern nacht)", out: last_night}
      - {in: "diese[r] woche", out: this_week}
      - {in: "[der|die] ((letzte|vergangene|vorige)[n|r] woche|vorwoche)", out: last_week}
      - {in: "(diese[n|m|r|s] monat[s]|[dem] laufenden monat)", out: this_month}
      - {in: "[der|den|dem|des] ((letzte|vergangene|vorige)[n|m|r] monat[s]|vormonat)", out: last_month}
      - {in: "(diese[s|m|n] jahr[es]|heuer|jahresbeginn)", out: this_year}
      - {in: "[das|dem] ((letzte|vergangene|vorige)[s|n|m] jahr|vorjahr)", out: last_year}
  off_peak_test:
    values:
      - {in: "[es|wir] [jetzt|schon|noch] [in|im] <off_peak> [ist|sind|gilt|haben|läuft|aktiv ist|beginnt|anfängt|begonnen hat]", out: true}
      - {in: "[es|<power>|<price>] [jetzt|schon|noch] <cheap> [genug] [ist|sind|wird]", out: true}
      - {in: "[es] (keine|kein|nicht) <peak> ist", out: true}
      - {in: "[es|wir] [jetzt|schon|noch] [in|im] <peak> [ist|sind|gilt|haben]", out: false}
      - {in: "(es|<power>|<price>) [jetzt|noch] [zu] (teuer|hoch) (ist|sind)", out: false}
      - {in: "[es] (keine|kein|nicht) (<off_peak>|günstig) [mehr] ist", out: false}
  plugged_test: {values: [{in: "<it> ((an|ein)gesteckt|angeschlossen) ist", out: true}]}
  charging_test: {values: [{in: "<it> [noch] lädt", out: true}, {in: "<it> [noch] nicht lädt", out: false}]}
  full: {values: [{in: voll, out: 100}]}

expansion_rules:
  test: "({off_peak_test:if_off_peak}|{plugged_test:if_plugged}|{charging_test:if_charging}|<battery_test>|<price_test>|<time_test>)"
  battery_test: "[<it>|[der] (ladestand|akkustand)] [schon|noch] ((unter|weniger als) {percent:if_battery_below} [<percent_sign>]|(über|mehr als) {percent:if_battery_above} [<percent_sign>]|[bei|auf|zu|mindestens] ({percent:if_battery_from} <percent_sign>|{25..100:if_battery_from}) [voll|geladen]|{full:if_battery_from} [geladen]) [ist|sind|hat|liegt|steht|fällt|sinkt|steigt|erreicht [ist|sind|hat]]"
  limit_money: "[{minus:limit_minus}] ({money:limit_cents} <cents>|{money:limit_price} <currency>) [<per_kwh>]"
  price_test: "((<price>|<power>|die kwh) {relation:if_price} (<limit_money>|[{minus:limit_minus}] {money:limit_number})|[es] {relation:if_price} <limit_money>) [ist|sind|liegt|kostet|fällt|sinkt|steigt]"
  time_test: "es [schon|noch] {side:if_time} (({clock:test_clock}|{hour:test_hour}) [uhr] [{part:test_part}]|{named_time:test_clock}) ist"
