# How English is tidied before matching, and the words that several phrases share.
please: please

spellings:
  'pls|plz|plse|pleas': please
  'u': you
  'a\.m\.?|a m': am
  'p\.m\.?|p m': pm
  '(it|what|that|how|when|there|where|why|who|she|he)\x27?s': '\1 is'
  'i\x27?m': i am
  '(i|we)\x27d|id': i would
  '(i|we)\x27ll|ill': i will
  'it\x27?ll': it will
  'what\x27ll': what will
  '(what|how)\x27d': '\1 did'
  '(i|we)\x27?ve': '\1 have'
  '(we|you|they|what)\x27re': '\1 are'
  'let\x27?s': let us
  'won\x27?t': will not
  'can\x27?t|cannot': can not
  '(do|does|did|is|are|was|has|have|would|should|could|need)n\x27?t': '\1 not'
  'c\x27?mon': come on
  'alrighty?': alright
  'rn': now
  '(by|at|until|for|before) ([01]?\d)-([0-5]\d)(?= ?[ap]m|[.,!?]|$| (?:tomorrow|on))': '\1 \2:\3'
  'oh (five|six|seven|eight|nine) hundred(?: hours)?': '\1 am'
  '^currently(?= (?:at|on) \d)': i am
  'juicing': charging
  'from now (?:until|till?)': now until
  'wanna': want to
  'gonna': going to
  'gotta': have to
  'gimme': give me
  'o\x27? ?clock': oclock
  'off[- ]?(?:peak|peek|pique)|of peak|non[- ]?peak': off peak
  'per[- ]cent|precent|percents|pct|pc|percnt': percent
  'kw[/ ]?h(?:rs?|s)?|k w h|(?:kilo[- ]?watts?|kw)[- ]?(?:hours?|hrs?)': kwh
  'kilomet(?:er|re)s?|kms|klicks': km
  'mile|mi': miles
  'tom+or+ow|tmrw?|tmw|tomoz|2morrow|tomorow': tomorrow
  'tonite|to night|2nite': tonight
  'chrage|chage|charg|carge|cahrge|chrg|charhe|re-?charge': charge
  'chraging|chargin|chargeing|charing|chargng|cahrging|chargign|chaging|re-?charging': charging
  'batery|battry|batt|battary|batterie': battery
  'week[- ](day|end)(s?)': 'week\1\2'
  'work(?:ing)?[- ]day(s?)': 'workday\1'
  'everyday': every day
  'night ?watts?|night what|knight watt': nightwatt
  'wall[- ]box': wallbox
  'topup': top up
  'till?|untill|\x27til': until
  'b4': before
  'okay': ok
  'e\.v\.?|e v': ev
  '(mon|tue|wed|thu|fri|sat|sun)[a-z]* ?- ?(mon|tue|wed|thu|fri|sat|sun)[a-z]*': '\1 to \2'
  'm-f': mon to fri
  'a hundred': one hundred
  '(hundred) and(?= (?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twe|thir|for|fif))': '\1'
  'a couple(?: of)?': two
  'a fortnight': two weeks

skip_words: [please, kindly, just, um, umm, uh, uhh, er, erm, uhm, ah, hmm, really, basically, simply, quickly, exactly,
  bloody, damn, darn, currently, definitely, roughly, approximately, approx, ish, ever, honestly, literally, obviously, freaking, fucking, stupid, lovely, quick, absolutely, totally, somehow]

lists:
  half: {values: [am, pm]}
  named_time:
    values:
      - {in: "[12|twelve] (noon|midday|lunchtime|lunch [time])", out: "12:00"}
      - {in: "[12|twelve] midnight", out: "00:00"}
  past:
    values:
      - {in: "half [past]", out: 30}
      - {in: "[a] quarter (past|after)", out: 15}
  quarter_to: {values: [{in: "[a] quarter (to|of|before|until)", out: 15}]}
  part:
    values:
      - {in: "(morning[s]|am)", out: morning}
      - {in: "afternoon[s]", out: afternoon}
      - {in: "evening[s]", out: evening}
      - {in: "night[s]", out: night}
  weekday:
    values:
      - {in: "mon[day]", out: mon}
      - {in: "tue[s|sday]", out: tue}
      - {in: "wed[s|nesday]", out: wed}
      - {in: "thu[r|rs|rsday]", out: thu}
      - {in: "fri[day]", out: fri}
      - {in: "sat[urday]", out: sat}
      - {in: "sun[day]", out: sun}
  days:
    values:
      - {in: "(weekday[s]|workday[s]|weeknight[s]|(school|business|office) days|day of the working week)", out: mon-fri}
      - {in: "weekends", out: sat-sun}
      - {in: "mondays", out: mon}
      - {in: "tuesdays", out: tue}
      - {in: "wednesdays", out: wed}
      - {in: "thursdays", out: thu}
      - {in: "fridays", out: fri}
      - {in: "saturdays", out: sat}
      - {in: "sundays", out: sun}
  range_day:
    values:
      - {in: "mon[day[s]]", out: mon}
      - {in: "tue[s|sday[s]]", out: tue}
      - {in: "wed[s|nesday[s]]", out: wed}
      - {in: "thu[r|rs|rsday[s]]", out: thu}
      - {in: "fri[day[s]]", out: fri}
      - {in: "sat[urday[s]]", out: sat}
      - {in: "sun[day[s]]", out: sun}
  weekend: {values: [{in: weekend, out: sat-sun}]}
  month:
    values:
      - {in: "jan[uary]", out: 1}
      - {in: "feb[ruary]", out: 2}
      - {in: "mar[ch]", out: 3}
      - {in: "apr[il]", out: 4}
      - {in: "may", out: 5}
      - {in: "jun[e]", out: 6}
      - {in: "jul[y]", out: 7}
      - {in: "aug[ust]", out: 8}
      - {in: "sep[t|tember]", out: 9}
      - {in: "oct[ober]", out: 10}
      - {in: "nov[ember]", out: 11}
      - {in: "dec[ember]", out: 12}
  days_ahead:
    values:
      - {in: "today[s]", out: 0}
      - {in: "tomorrow[s]", out: 1}
      - {in: "[the] day after tomorrow", out: 2}
  this_day: {values: [{in: this, out: 0}]}
  coming: {values: [{in: "the (next|coming)", out: 1}]}
  a: {values: [{in: a, out: 1}]}
  one: {values: [{in: "(a|an|the next|the)", out: 1}]}
  an_hour: {values: [{in: hour, out: 1}]}
  more: {values: [{in: "(more|extra)", out: true}]}
  another: {values: [{in: "(another|an (extra|additional)|a further)", out: true}]}
  longer: {values: [{in: "(longer|more)", out: true}]}
  minutes_named:
    values:
      - {in: "([a] half [an|a] hour)", out: 30}
      - {in: "[a] quarter [of an] hour", out: 15}
      - {in: "three quarters of an hour", out: 45}
      - {in: "(an|one) hour and a half", out: 90}
  and_a_half: {values: [{in: and a half, out: 30}]}
  level:
    values:
      - {in: "([completely] full [up]|[the] max[imum]|the brim|hundred percent|fully)", out: 100}
      - {in: "half [full|way]", out: 50}
      - {in: "three quarters [full]", out: 75}
  minus: {values: [{in: "(minus|negative|-)", out: true}]}
  once: {values: [{in: "(when|once|as soon as|after|the moment)", out: true}]}
  while: {values: [{in: "(while|as long as|so long as)", out: true}]}
  whenever: {values: [{in: "(whenever|any time|anytime|every time)", out: true}]}
  by: {values: [{in: "(by|before|no later than|not later than|in time for|ahead of)", out: true}]}
  until: {values: [{in: "(until|up until|through|thru)", out: true}]}
  at: {values: [{in: "(at|@|around|round about|come)", out: true}]}
  for: {values: [{in: for, out: true}]}
  next: {values: [{in: next, out: true}]}
  mode:
    values:
      - {in: "(solar|pv|sun|sunshine|surplus|solar (surplus|excess)|(excess|surplus|spare) (solar|pv))", out: solar}
      - {in: "(smart|eco|cheap|cheapest|economy|optimi(s|z)ed)", out: smart}
  mode_name:
    values:
      - {in: "off", out: "off"}
      - {in: "(now|fast|instant|immediate|boost|always on|charge now)", out: now}
      - {in: "auto[matic]", out: smart}
  limit:
    values:
      - {in: "((min[imum]|lowest|emergency|safety) [battery|charge|charging] [level|percent[age]|soc|reserve|limit]|[battery] (reserve|floor|buffer) [level])", out: min_percent}
      - {in: "((fill|top up) [up] (level|limit|percent[age])|(charge|charging|battery|upper|soc) (limit|cap)|max[imum] (battery|charge|charging|soc|level) [level|limit])", out: fill_percent}
      - {in: "((price|cost|rate) (limit|cap|ceiling)|(max[imum]|highest|top) [electricity|charging] (price|rate) [limit] [<per_kwh>])", out: max_price}
  relation:
    values:
      - {in: "(below|under|less than|lower than|cheaper than|beneath)", out: below}
      - {in: "(at most|no more than|at or below)", out: to}
      - {in: "(above|over|more than|higher than|dearer than|more expensive than)", out: above}
  side:
    values:
      - {in: "(past|after|later than|gone)", out: after}
      - {in: "(before|earlier than|not yet)", out: before}

expansion_rules:
  the: "(the|my|our|this)"
  i: "(i|we)"
  i_am: "(i am|we are|i will be|we will be)"
  car: "([<the>] {car} [car] [[s] battery]|[<the>] ([electric] (car[s]|vehicle[s])|<make>|ev|van|truck|motor|ride|[car [s]|ev|vehicle [s]] battery))"
  charger: "([<the>] [car|ev] (charger|wallbox|charge point|chargepoint|charging (station|point)|evse)|[<the>] [charger] {charger} [charger|wallbox|one])"
  it: "(it|she|<car>)"
  thing: "(it|her|<car>|<charger>)"
  is: "(is|s)"
  it_is: "(<it> <is>|they are)"
  charging: "([the|all|any|my|this] [car [s]|ev] [current] (charging|charge) [session|process]|[the] (session|top up))"
  power: "[the] (electricity|electric|leccy|power|energy|juice|tariff|grid)"
  price: "[the|my|our] [current] [electricity|power|energy|spot|unit|kwh] (price[s]|rate[s]|tariff|cost)"
  off_peak: "[the|an|a|my|our] (off peak|(cheap|cheaper|low|lower|night|night time|nighttime|overnight|reduced|economy|discount[ed]|low (cost|price|rate)|cheap (rate|night)) (rate[s]|tariff|price[s]|hours|period|window|time[s]|electricity|power)|economy 7) [time] [period[s]|hour[s]|time[s]|zone|phase|rate[s]|window[s]|tariff|price[s]|pricing|electricity|power|slot]"
  peak: "[the|a] ([on] peak|(expensive|high|day|daytime) (rate[s]|tariff|hours)) [period[s]|hours|time[s]|rate[s]|price[s]|pricing|tariff]"
  cheap: "(cheap|cheaper|low|lower|inexpensive|affordable)"
  goal: "([charge|charging|departure|battery] (goal[s]|target[s]|deadline[s]|schedule[s]|timer[s])|departure [time[s]]|(scheduled|planned) (charge[s]|charging))"
  set: "(set|put|make|change|switch|turn|move|update|adjust|flip)"
  remove: "(cancel|clear|delete|remove|drop|scrap|forget [about]|erase|wipe|ditch|get rid of|reset|kill|bin|scratch|unset|disable)"
  about: "(about|around|at least|no less than|a full|only|close to|like|say|a minimum of|min|minimum|some|a good)"
  percent_sign: "(%|percent)"
  percent: "[<about>] ({percent} <percent_sign>|{level:percent})"
  any_percent: "(<percent>|[<about>] {percent})"
  kwh: "[<about>] {kwh} [{more}] (kwh|kilowatt[s]|units) [of (charge|energy|power|electricity)]"
  distance: "[<about>] ({distance:km} [{more}] (km|k)|{distance:miles} [{more}] miles)"
  range: "[a range of] <distance> [worth] [[of] (range|charge|driving)]"
  amount: "(<percent> [[of] (charge|charged|battery|full|soc|state of charge)]|<kwh>|<range>)"
  per_kwh: "(per|a|/|for a|each) (kwh|unit|kilowatt)"
  cents: "(cent[s]|c|ct|p|pence|pee|¢|euro cents)"
  currency: "(€|$|£|euro[s]|eur|dollar[s]|usd|pound[s]|gbp|kr|kroner|kronor|francs|chf)"
  money: "[{minus}] ({money:cents} <cents>|<currency> {money:price}|{money:price} <currency>|{money:number}) [<per_kwh>]"
  marked_time: "({clock} [oclock|h|hours] [{half}]|{hour} oclock [{half}]|{hour} [[oh|o] {minute}] {half}|{named_time:clock}|{past:minute} {hour} [oclock] [{half}]|({quarter_to:minutes_to}|{5..25:minutes_to} [minutes] (to|before)) {hour} [{half}]|{1..29:minute} [minutes] (past|after) {hour} [{half}])"
  time: "[about|around|like] (<marked_time>|[oh] {hour} [(oh|o|zero) {1..9:minute}|{10..59:minute}|h]) [sharp|at the latest|or so|latest|on the dot|or earlier|or before]"
  day_of_month: "({1..31:day} (st|nd|rd|th)|{ordinal:day})"
  date: "([the] <day_of_month> [[of] {month} [{year}]]|{month} [the] (<day_of_month>|{1..31:day}) [{year}]|[the] {1..31:day} [of] {month} [{year}]|{date})"
  day: "[early|first thing] ({days_ahead}|[this [coming]|the coming|{next}] {weekday}|<date>)"
  span: "[the next|{another:longer}|about|around] ({count:span_hours} [{and_a_half:span_minutes}] [{more:longer}] (hour[s]|hr[s]|h) [{and_a_half:span_minutes}]|{count:span_hours} (hour[s]|hr[s]|h) [and] {count:span_minutes} [minute[s]|min[s]|m]|{one:span_hours} hour|{another:longer} {an_hour:span_hours}|{count:span_minutes} [{more:longer}] (minute[s]|min[s])|{minutes_named:span_minutes}|{count:span_days} [{more:longer}] (day[s]|nights)|{count:span_weeks} [{more:longer}] week[s]|({a:span_weeks}|{coming:span_weeks}) week|{a:span_days} day) [{longer}] [or so]"
  now: "(now|right now|right away|straight away|straightaway|immediately|at once|asap|as soon as possible|[right] this (instant|minute|second)|instantly|at the moment|atm|at present|for now|for the moment|for the time being|already|yet|still)"
  if: "([but] (if|provided [that]|providing|assuming|in case|on condition that)|{while:during}|[but] {once:when}|{whenever:always})"
  reach: "((reach|hit)[s|es]|(get[s]|goes|climbs|comes|rises) [up] to|(has|have|is|s) (reached|hit|got to|gotten to)|exceeds|passes|crosses|tops)"
  battery_level: "(<it>|[the] (charge|level|soc|state of charge|battery level|charge level)|<i>)"
