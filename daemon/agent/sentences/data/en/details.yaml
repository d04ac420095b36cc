# Phrases that may stand anywhere in a request: who, how much, when and on what condition.
intents:
  inversion:
    data:
      - sentences: ["(is|does|did|should|shall|was|has|will|would|could|can) (it|<car>|<charger>)", "(should|shall|did|do|would|will|am|must) <i>"]
  opening:
    data:
      - sentences:
          - "(no|nope|sorry|oops|wait|hang on|hold on|my mistake|my bad|correction) ,"
          - "(no wait|wait no|no no|never mind ,|oops|sorry|correction|on second thought[s]|change of plan[s]|scratch that)"
        slots: {correction: true}
      - sentences: ["(yes|yeah|yep|sure|right|alright|all right|well|oh|so|great|good|cool|fine|perfect|listen|look|ok so|come on|go on then|anyway)"]
  break:
    data:
      - sentences: [",", "and", "&", "then", "but", "plus", "so", "also", "and also"]
      - sentences: ["?"]
        slots: {question: true}
  detail:
    data:
      # Politeness and fillers
      - sentences:
          - "(can|could|would) (you|we) [possibly|maybe|perhaps] [be able to|be so kind as to|be a dear and]"
          - "[(would|do) you] mind"
          - "do you think you (can|could)"
          - "(is it|would it be) possible (to|for you to)"
          - "[is there] any (chance|way) (you (can|could)|of|to)"
          - "(i|we) would be grateful if you could"
          - "(can|could) i (ask|get) you to"
          - "(i was wondering|i wonder) if you could"
          - "(it would be (great|nice|good)|i would appreciate it) if you could"
          - "(ok|will you|would you|yeah) ?"
          - "for me [<now>] (will|would) you"
        slots: {polite: true}
      - sentences: ["(can|could|may) (i|we) have", "(can|could) (i|we) get <amount>"]
        slots: {polite: true, want: true}
      - sentences: ["will you", "maybe", "perhaps", "(how|what) about", "i think", "i guess", "(can|could) i"]
        slots: {doubt: true}
      - sentences:
          - "(hey|hi|whoa|woah|oh|hiya|heya|howdy|hello|yo|oi|ok|good (morning|evening|afternoon)|excuse me) [there]"
          - "(nightwatt|assistant|computer|alexa|google|siri|jarvis|mate|buddy|dude|man|bro|dear)"
          - "(thanks|thank you|thx|ty|cheers|ta|many thanks|much appreciated|appreciate it) [a lot|very much|so much|in advance|a bunch]"
          - "(for me|for us|if you (can|could|would|do not mind)|if possible|if that is (ok|alright|possible)|you know|question|a question|one more thing)"
          - "(go ahead [and]|go [on] and|let us|be so kind (as to|and)|(you|we) (can|may|should)|[it is] time to|feel free to|do me a favo[u]r [and]|remember (to|that)|be sure to|make sure (to|you)|try (to|and)|be a dear and|(i am telling|i told) you to|you (need|have) to|(do not forget|it is ok) to|better|(tell|ask|get) (<car>|<charger>|nightwatt) to)"
          - "[<i>] [will|actually|also|still] (need|want|would like|would love|have|have got|would prefer) [you] to"
          - "(by the way|btw|fyi|for your information|so you know|heads up|note [that]|to let you know|letting you know)"
          - "(it|her|<charger>|(on|at|in|for|with|to|into|of|from|via) <charger>|(for|on|in|into|of|to) (<car>|it))"
          - "([<i> (have|am|are)] plugged [<thing>] in|<i> plugged [<thing>] in|<i_am> home|<i> [have|am] (got|gotten|come) (home|back|in)|<it_is> plugged in)"
          - "[the] (plug|cable) (is|s) [plugged] in"
          - "[<i> am|<i> have] (got in|arrived [home]|parked [up])"
          - "[because|as|since|cos|cause] <reason>"
          - "(to be safe|in case|to be on the safe side|one off|this once|this time|for a change)"
          - "(for (work|school)|for <event>|to get to (work|the (office|airport))|as usual|like (always|usual)|at [the] least|again|minimum|or thereabouts)"
      - sentences: ["<car>"]
        slots: {vehicle: true}
      - sentences: ["[on|for] ((both|all) [[of] the|my|our] (cars|chargers|wallboxes)|both [of them]|every charger|everything)"]
        slots: {all: true}
      - sentences:
          - "(actually|instead|rather|after all|i meant|i mean)"
          - "[no] [better|let us] (make (it|that) [to]|(change|set|move|push|bump|put|raise|lower|drop|bring|increase|reduce) (it|that) [up|down|back|forward] to)"
          - "no (i meant|i said)"
          - "(let us (do|say|go (with|for))|go with|say|do)"
          - "(change|move|set) the (time|level|percentage|amount|day) to"
          - "(that|it) should (be|have been)"
          - "(would be|is) (better|safer)"
          - "make (it|that) [a bit] (earlier|later|higher|lower|more|less) ,"
        slots: {correction: true}
      - sentences: ["(too|as well)", "[do] [the] same [thing|again|goal] [for|with]"]
        slots: {also: true}
      - sentences: ["do (that|this)"]
      - sentences:
          - "[<i>] [will|am going to|are going to] [only|also|still|actually|probably|now|do] (need|want|would like|would love|require) [to have]"
          - "<it> (needs|has|ought|has got) [to (be|have|reach|get)]"
          - "<it> (should|must) (be|have|reach)"
          - "(needs|has) to be"
          - "(make sure|ensure|be sure|see to it|so) [that] (<it_is>|<it> (has|gets|reaches|will be|will have)|<i> (have|get|can (drive|go|do))|there is) [got]"
          - "(have|get|keep|getting|having)"
          - "<i> (have|need) to (have|be at)"
          - "(want|need) (<thing>) to (be|have|reach|get to|hit)"
          - "<it> (only|will) need[s] [to (be|have)]"
          - "(have|get|bring|take|keep) <thing> [back] [up]"
          - "(get|give) (me|us|<thing>)"
          - "(aim|go|plan|shoot) for"
          - "(reach|hit|get [up] to|ensure|guarantee|make sure of)"
          - "(it|that) would be (great|nice|good|handy|ideal) to (have|get)"
          - "<i> (need|want|would like) <thing> to"
          - "<i> (am hoping|are hoping|am aiming|are aiming|am looking|are looking) (for|to have)"
          - "(is|would be|will be|should be) (enough|fine|plenty|great|good|nice)"
          - "(will|would) do"
          - "<i> (expect|would be (happy|fine|ok) with|am (happy|fine|ok) with|could (do with|use)|would prefer|must have)"
          - "(plan|aim|try) to (have|reach|get [to])"
        slots: {want: true}
      - sentences: ["<now>", "starting now"]
        slots: {now: true}
      - sentences:
          - "(anyway|regardless [of [the] (price|cost)]|(whatever|no matter) [what] the (price|cost) [is]|whatever it costs|no matter what)"
          - "(even (though|if)|although) it is (<peak>|expensive|not (<off_peak>|cheap))"
          - "[<i>] do not care (about the (price|cost)|what it costs|how much it costs)"
          - "<i> know (it is|<price> (is|are)) (<peak>|expensive|high|pricey|not (<off_peak>|cheap))"
          - "(<price> (does not matter|is no object|be damned)|at any (price|cost)|<peak> or not)"
          - "(override|overriding|bypass) [[the] (schedule|plan|timer)]"
          - "(ignore|ignoring|never mind|forget) the (price[s]|cost|schedule|tariff)"
          - "even (at|during) <peak>"
        slots: {anyway: true}
      - sentences:
          - "(at|on|with) (full|max[imum]) (power|speed|blast)"
          - "as (fast|soon) as (possible|you can)"
          - "(do not|no need to) wait [for <off_peak>|any longer]"
          - "(fast|urgently|manually|pronto|stat|without (waiting|delay))"
        slots: {now: true}
      - sentences: ["(only|exclusively)", "<i> (only (want|need)|would only like) [you|<thing>] to"]
        slots: {only: true}
      - sentences: ["(always|from now on|from here on|by default|in future|going forward|permanently)"]
        slots: {always: true}
      - sentences: ["(as (cheap[ly]) as (possible|you can)|cheaply|at the (lowest|best|cheapest) (cost|price))"]
        slots: {cheaply: true}
      - sentences: ["[to be] [all] ready [to (go|drive|leave)]", "[to be] good to go", "finish [charging]"]
        slots: {ready: true}
      - sentences: ["[to be] (charged|topped (up|off)|juiced up|done|finished) [up]"]
        slots: {ready: true, participle: true}
      - sentences: ["[to be] ((fully|completely) charged|filled [up]|charged (fully|completely))"]
        slots: {ready: true, participle: true, percent: 100}
      - sentences:
          - "[because|as|since|when|for when|before|by the time] (<i_am> (leaving|heading (out|off)|setting (off|out)|off|going out|departing|about to (leave|go|head (out|off)|set off)|(going|off|heading|driving) to work)|<i> [will] [(have|need|want|plan|have got|would like|am going) to] (leave|depart|head (out|off)|set off|go [out]|hit the road|be (out the door|off|on the road))|<i> (have|need|have got) to be (gone|out)) [for work|to work|home|the house|for <event>|(to|for) the (airport|office|station)] [early|soon|shortly|later|again|in a (bit|minute)]"
          - "[before] (leaving|departing|heading (out|off)|setting off|leave|going out|off to work) [for work] [soon]"
        slots: {leaving: true}
      - sentences:
          - "[because|as|since] (<i> have [got]|there is|got) <event> [coming up|ahead|soon|later]"
          - "<i_am> (going|off|heading|driving) to [the|my] ({place}|office|airport|station|school)"
          - "(early start|(big|long) (drive|trip|day))"
        slots: {leaving: true, event: true}

      - sentences:
          - "(be|to be|for|of|the|a|my|with|up|that|there|in there|in the tank|on board|level|capacity|mark|available|sorted|set)"
          - "[to] (be able to|wake up to) [drive|go|do]"
        slots: {glue: true}

      # Amounts
      - sentences: ["[with|of] <amount> [or (so|more)]", "[about|around] {number}"]
      - sentences: ["(at|on) (<amount>|[about|around] {25..100:number}) [or (so|more)]"]
        slots: {at_level: true}
      - sentences: ["([only|no (further|more) than] [up] to|no (further|higher) than|to be [at]|be at) (<amount>|{13..100:percent})", "enough [charge|range|battery] (for|to (drive|go|do|cover)) <range>", "for <range>"]
        slots: {aim: true}
      - sentences: ["[with|on|to] a full (battery|charge|tank|car)", "full (battery|charge|tank)", "all the way [up]", "completely"]
        slots: {percent: 100}
      - sentences:
          - "(add|put [in]|pump in|stick|squeeze in) [{another:more}|enough [charge|range] for] (<kwh>|<range>) [{more}] [in]"
          - "((add|by) [{another:more}]|[put in] {another:more}) (<percent>|<kwh>|<range>) [{more}]"
          - "(<percent>|<kwh>|<range>) ({more}|added)"
        slots: {add: true}
      - sentences: ["{until} [<it_is> [at|on]|<battery_level> (<reach>|has)|you (reach|hit|get to)] (<percent>|{25..100:percent}|<kwh>) [is reached|charged]"]
      - sentences: ["{until} <it_is> (done|finished|fully charged|charged)"]
        slots: {percent: 100}
      - sentences: ["after <kwh>", "until then", "let it (run|charge|go)"]
      - sentences: ["or", "whichever (is|comes) first"]
        slots: {or: true}

      # Times
      - sentences:
          - "({by}|{until}|{at}|{for}) <time>"
          - "<marked_time>"
          - "[{by}|on|{for}] <day> [s] [{part}] [<time>]"
          - "({by}|{until}|{for}|in|at|during) [the] [early] {part}"
          - "{hour} [{10..59:minute}] (in the|at) {part}"
          - "[{by}|{until}|{for}] {this_day:days_ahead} {part} [s]"
          - "{for} <span>"
          - "<span>"
      - sentences: ["[{by}|{until}|{for}] tonight[s] [s]"]
        slots: {days_ahead: 0, part: night}
      - sentences: ["(overnight|over night|all night [long])", "({for}|through|during) the [rest of the|whole] night"]
        slots: {days_ahead: 0, part: night, overnight: true}
      - sentences: ["{until} <day> [{part}] [<time>]"]
        slots: {until_day: true}
      - sentences: ["for the [rest of the] (day|evening)", "for the rest of today"]
        slots: {days_ahead: 0}
      - sentences: ["[{by}|{until}|{for}] (first thing [in the morning]|breakfast [time]|the time i (wake|get) up|when i (wake|get) up)"]
        slots: {part: morning}
      - sentences: ["({by}|{until}|{for}) [the|this] weekend"]
        slots: {weekday: sat}
      - sentences: ["[{by}|{until}] next week"]
        slots: {next_week: true}
      - sentences: ["(in|after) <span> [[s] time]", "[in] <span> from now"]
        slots: {at: true}
      - sentences: ["(within|inside) <span>"]
        slots: {by: true}
      - sentences:
          - "[on|for|every|each|all] [the] {days:repeat} [{part}]"
          - "(at|on) [the] ({days:repeat}|{weekend:repeat})"
          - "(every|each) {weekend:repeat}"
          - "[on|from|for|every] {range_day:weekday} (to|through [to]|thru|until) {range_day:last_weekday}"
      - sentences: ["(during|in|through[out]) the [work|working] week"]
        slots: {repeat: mon-fri}
      - sentences:
          - "[for] (every|each) [single] (day [of the week]|{part}|{weekday} [{part}]|week)"
          - "(daily|nightly|weekly|recurring|repeating|seven days a week|7 days a week|mornings)"
          - "repeat [it|that]"
        slots: {every: true}
      - sentences: ["(except|apart from|but not|other than) [on|for|at] ({weekday:except}|{days:except}) [(and|or) ({weekday:except}|{days:except})]"]
      - sentences: ["{until} (<off_peak> [starts|begins|kicks in]|(it|<power>|<price>) (is|are|gets|get) (<off_peak>|<cheap>) [again]|<peak> (ends|is over)|<price> drop[s])"]
        slots: {until_off_peak: true}
      - sentences: ["for a (bit|while|moment|sec[ond])", "temporarily"]

      # The past
      - sentences: ["[for|in|during|over|from] {period} [s]", "[for|in|during] {month} [{year}]", "(for|in|during) {year}", "last {weekday}"]
      - sentences: ["since [the (start|beginning) of] ({period}|{month}|{weekday})"]
        slots: {since: true}
      - sentences: ["[for|in|during|over] [the] (last|past) ({count:past_days} days|{count:past_weeks} weeks|{count:past_months} months)"]

      # Conditions
      - sentences: ["<if> <test> [<now>] [and [if] <test> [<now>]] [[,] (otherwise|or else|if not) [,] (wait|do not|leave it|do nothing|not|hold off)]"]
      - sentences:
          - "(during|in|at|on|with|using) <off_peak>"
          - "off peak [hours]"
          - "outside [of] <peak>"
        slots: {if_off_peak: true, during: true}
      - sentences:
          - "unless (it is|we are) [in|on|at] (<peak>|expensive)"
          - "but not (at|during|in|if it is) <peak>"
        slots: {if_off_peak: true}
      - sentences: ["(is it|are we [in|on]|(check|see) (if|whether) it is) <off_peak> [<now>] [?|,] [and] if (so|it is|yes|we are)"]
        slots: {if_off_peak: true, polite: true}
      - sentences: ["unless (it is|we are) [in|on] (<off_peak>|cheap)"]
        slots: {if_off_peak: false}
      - sentences: ["unless <it_is> [already] (above|over) {percent:if_battery_to} [<percent_sign>]"]

lists:
  period:
    values:
      - {in: "yesterday[s]", out: yesterday}
      - {in: "last night[s]", out: last_night}
      - {in: "(this|the current) week[s]", out: this_week}
      - {in: "[the] (last|previous|past) week[s]", out: last_week}
      - {in: "((this|the current) month[s]|the month|month to date)", out: this_month}
      - {in: "[the] (last|previous|past) month[s]", out: last_month}
      - {in: "(this year[s]|the year|year to date)", out: this_year}
      - {in: "[the] (last|previous|past) year[s]", out: last_year}
      - {in: "(all time|since the (start|beginning))", out: ever}
  off_peak_test:
    values:
      - {in: "(it is|we are|this is|now is|<price> (is|are|s)|<power> <is>) [now|still|already] [in|on|during|within] (<off_peak>|<cheap> [enough])", out: true}
      - {in: "(<off_peak> [start[s]|begin[s]|kick[s] in|(has|have) (started|begun|kicked in)|(is|are) (on|active|in effect|available|running)|appl(y|ies)]|cheap)", out: true}
      - {in: "it is (time|late enough) for <off_peak>", out: true}
      - {in: "(it is|we are) not [in|on|at] (<peak>|expensive)", out: true}
      - {in: "(it is|we are|<price> (is|are|s)|<power> <is>) [now|still|already] [in|on|at|during] (<peak>|[too] (expensive|high|dear|pricey))", out: false}
      - {in: "(it is|we are) (not|no longer|outside [of]) [in|on] (<off_peak>|cheap) [anymore|any more]", out: false}
      - {in: "(<peak>|<off_peak> (is over|has ended))", out: false}
  plugged_test: {values: [{in: "[<it_is>] (plugged [in]|connected)", out: true}]}
  charging_test:
    values:
      - {in: "<it_is> [still] (charging|running|on)", out: true}
      - {in: "<it_is> not [already] (charging|running|already)", out: false}
  reaches: {values: [{in: "<reach>", out: true}]}
  full: {values: [{in: "(full|fully charged)", out: 100}]}
  negative: {values: [{in: negative, out: below}]}

expansion_rules:
  event: "[a|an|the|my|our] [very] [early|long|big|important|busy|road|work|morning|school] (meeting|appointment|start|flight|trip|drive|journey|day|shift|interview|commute|errand[s]|run|train [to catch])"
  appliance: "[the|my|our] (oven|[tumble] dryer|shower|sauna|cooker|stove|washing machine|washer|dishwasher|heater|heat pump|kettle|ac|air con[ditioning]|hot tub|power)"
  reason: "(<i_am> in a (hurry|rush)|it is (urgent|an emergency)|that is (enough|plenty)|<i_am> done|that will do|(it|<power>) is (too|so|way too) (expensive|pricey)|<price> (is|are) (too high|crazy|insane)|<i> (need|want|have) [to (use|run)] <appliance>|<i_am> (using|running) <appliance>|<i_am> cooking|<appliance> is (on|running)|<i> (need|want|have) to (unplug [<thing>]|move <car>)|<it_is> (nearly|almost|running) (empty|flat|dead|low)|<car> <is> [very|pretty|getting|a bit|running] (low|empty|flat|dead)|<i> [will|might] need (it|<car>) (later|soon|shortly|in a bit) [on|today|tonight]|(today|tomorrow) <is> a (workday|school day|(big|busy|long) day)|it (is|will be|is going to be) (cold|freezing)|<it> has enough|<i> have enough|<it_is> (full|charged) enough|the (fuse|breaker) keeps tripping|the sun is (out|shining)|it is sunny)"
  falls: "(<is>|am|are|has|have|drops|falls|goes|gets|dips) [still|already|now]"
  test: "({off_peak_test:if_off_peak}|{plugged_test:if_plugged}|{charging_test:if_charging}|<battery_test>|<price_test>|<time_test>)"
  battery_test: "[<battery_level>] ([<falls>] [at] (below|under|less than|lower than) ({percent:if_battery_below} [<percent_sign>]|{level:if_battery_below}) [full|charged|charge|battery|left]|[<falls>] [at] (above|over|more than|higher than) ({percent:if_battery_above} [<percent_sign>]|{level:if_battery_above}) [full|charged|charge|battery]|[<falls>] (past|beyond) {25..100:if_battery_above} [<percent_sign>]|({reaches:maybe_when}|<falls> [at|on|at least|charged to|up to|done]|at) ({percent:if_battery_from} <percent_sign>|{25..100:if_battery_from}) [full|charged|or (more|above|higher)]|[<falls>] {full:if_battery_from}|<falls> [at|to] {percent:if_battery_to} [<percent_sign>] or (less|below|lower))"
  limit_money: "[{minus:limit_minus}] ({money:limit_cents} <cents>|<currency> {money:limit_price}|{money:limit_price} <currency>) [<per_kwh>]"
  price_test: "((<price>|<power>|a kwh) [is|s|are|drop[s]|fall[s]|go[es]|cost[s]|get[s]|rise[s]] [still] {relation:if_price} (<limit_money>|[{minus:limit_minus}] {money:limit_number} [<per_kwh>])|[it (is|costs|drops|goes)] {relation:if_price} <limit_money>|(<price>|<power>) (is|are|go[es]|turn[s]) {negative:if_price})"
  time_test: "(it is|the time is) [now|still|already] {side:if_time} (({clock:test_clock}|{hour:test_hour} [{10..59:test_minute}]|{past:test_minute} {hour:test_hour}) [oclock] [{half:test_half}|(in the|at) {part:test_part}]|{named_time:test_clock})"
