# The phrases that say what to do. {details} takes any run of the phrases in details.yaml.
expansion_rules:
  destination: "(nach|zu[m|r] [meine(n|r|m)]) {place}"
  stop: "(stop[p|pe]|beend[e]|pausier[e]|unterbrich|unterbreche|deaktivier[e]|sperr[e])"
  to_stop: "(stop[p|pen]|beenden|pausieren|unterbrechen|abbrechen|anhalten|aufhören|(aus|ab)(schalten|machen|stellen)|deaktivieren|sperren|einstellen)"
  switch: "(schalt[e]|mach[e]|stell[e]|dreh[e])"
  mode: "({mode} [modus|laden|ladung|betrieb]|[den] modus {mode})"
  normal: "(automatik|automatisch[e|es|en]|normal[e|es|en]|normalbetrieb) [modus|betrieb|laden|plan]"
  solar: "[dem|der] [überschüssige[m|n]] (solar|pv|sonne[n]|überschuss|photovoltaik|eigenem) [überschuss|strom|energie|anlage]"
  away: "(weg|verreist|unterwegs|abwesend|(im|in den|in) (urlaub|ferien)|auf (dienst|geschäfts)reise|nicht (da|zu hause|zuhause|daheim))"
  priced: "({money:cents} <cents>|{money:price} <currency>) [<per_kwh>]"

intents:
  resume:
    data:
      - sentences:
          - "[<charging>] {details} (fortsetzen|fortführen|[wieder] aufnehmen|weitermachen)"
          - "(setz[e]|führ[e]|fahr[e]) {details} [[mit] <charging>] {details} fort"
          - "nimm <charging> wieder auf"
          - "([normal] weiterladen|weiter laden|lad[e] {details} [normal] weiter|mach[e] [normal] weiter [wie (geplant|gehabt|immer)]|weiter [wie (geplant|gehabt)])"
          - "[<set>] {details} [zurück] (auf|zur|zum|zu|in den) (<normal>|plan|zeitplan) [um|zurück|<to_set>]"
          - "<normal> [wieder] [an|ein|einschalten|aktivieren]"
          - "(lad[e] [wieder] [ganz] (normal|automatisch|nach plan|wie (geplant|gewohnt))|[ganz] (normal|automatisch|nach plan) laden|übernimm [du] [wieder]|wieder übernehmen)"
          - "([<the>] (pause|sperre|stopp|urlaubs modus) (aufheben|beenden|aus|ausschalten)|heb[e] <the> (pause|sperre|stopp) [wieder] auf|beende <the> (pause|urlaubs modus))"
          - "(ich bin|wir sind|bin) [wieder] (zurück|wieder da) [aus dem urlaub]"
  start:
    data:
      - sentences:
          - "(start[e]|beginn[e]|aktivier[e]|starten sie) {details} ([mit] <charging>|<charger>|zu laden|aufzuladen)"
          - "(<charging>|<charger>) {details} (start[en]|beginnen|anfangen|aktivieren|(an|ein)(schalten|machen)|an|ein|freigeben)"
          - "(mit <charging>|zu laden) {details} (anfangen|beginnen|starten)"
          - "fang[e] {details} (an [,] {details} (zu laden|aufzuladen|mit <charging>)|(mit <charging>|zu laden) an)"
          - "anfangen zu laden"
          - "<switch> {details} (<charger>|<charging>) {details} (an|ein)"
          - "gib <charging> frei"
          - "(sofort|schnell) (laden|ladung) [starten]"
          - "(ladestart|boost)"
      - sentences: ["(start[e|en]|leg[e] los|(mach[e]|schalt[e]) {details} (an|ein)|anmachen|einschalten|anschalten)"]
        slots: {bare: true}
  charge:
    data:
      - sentences: ["<charge_now> [{details} auf]", "[auf]laden [lassen]", "(aufladung|auftanken|lädst)"]
      - sentences: ["<charge_now> {details} nach", "nachladen"]
        slots: {add: true}
      - sentences: ["mach[e] {details} voll", "voll machen"]
        slots: {percent: 100}
  stop:
    data:
      - sentences:
          - "<stop> {details} (<charging>|<charger>)"
          - "(<charging>|<charger>) {details} (<to_stop>|aus|pause)"
          - "hör[e] {details} (auf [,] {details} (zu laden|mit <charging>)|(mit <charging>|zu laden) {details} auf)"
          - "(aufhören (zu laden|mit <charging>)|(mit <charging>|zu laden) aufhören)"
          - "<switch> {details} (<charger>|<charging>) {details} (aus|ab)"
          - "(brich|breche) {details} <charging> {details} ab"
          - "halt[e] {details} <charging> {details} an"
          - "wart[e] {details} mit <charging>"
          - "mit <charging> {details} warten"
          - "(schluss mit <charging>|[mach[e]] [eine] ladepause|ladestopp|genug geladen)"
      - sentences: ["(stop[p|pe|pen]|pause|pausier[e|en]|anhalten|aufhören|hör[e] {details} auf|ausschalten|(mach[e]|schalt[e]) {details} aus|ausmachen|halt|schluss [machen])"]
        slots: {bare: true}
      - sentences: ["[<charge_now>] {details} nicht [mehr] [weiter] {details} <charge>", "<charge_now> {details} nicht [mehr] [weiter]", "kein[e] (laden|ladung)"]
        slots: {doubt: true}
  mode:
    data:
      - sentences:
          - "[<set>] {details} [den [lade]modus|[lade]modus] [zurück] (auf|in|zu|zum) [den|das] <mode> [um|<to_set>]"
          - "[aktivier[e]|nutz[e]|start[e]|nimm] [den|das] ({mode} (modus|betrieb)|[lade]modus [,] {mode}) [an|ein|aktivieren|einschalten|<to_set>]"
          - "[aktivier[e]|start[e]] [das] {mode} (laden|ladung) (an|ein|aktivieren|einschalten)"
          - "aktivier[e] [das] {mode} (laden|ladung)"
          - "<switch> (den|das) <mode> (an|ein)"
      - sentences:
          - "<charge_now> {details} (mit|aus|vom|von|bei|über) <solar>"
          - "[mit|aus|bei|über] <solar> [<charge>|nutzen|verwenden]"
          - "(nutz[e]|verwende) {details} <solar>"
        slots: {mode: solar}
      - sentences: ["(smart[es]|intelligent[es]) [laden]", "<charge_now> {details} (smart|intelligent|[,] wenn (es|<power>) am (günstigsten|billigsten) ist)"]
        slots: {mode: smart}
      - sentences:
          - "[<set>] [den] [lade]modus [auf] (aus|off) [<to_set>]"
          - "[<switch>] (<charger>|<charging>) (ganz|komplett|dauerhaft|bis auf weiteres) (aus|ab|<to_stop>)"
        slots: {mode: "off"}
  goal:
    data:
      - sentences:
          - "[setz[e]|stell[e]|erstell[e]|leg[e]|plan[e]] [ein|das|mein] [neues] <goal> [ist] [{details} (ein|an|fest|<to_set>|anlegen)]"
          - "(stell[e] {details} ein|plan[e]|setz[e]|stell[e]|einstellen|einplanen|planen)"
      - sentences:
          - "(änder[e]|verschieb[e]|erhöh[e]|senk[e]|reduzier[e]) [<the>] <goal> {details} auf (<amount>|{25..100:percent}|<time>|<day>)"
          - "[<the>] <goal> {details} auf (<amount>|{25..100:percent}|<time>|<day>) {details} (ändern|verschieben|erhöhen|senken|reduzieren)"
        slots: {change: true}
  clear_goal:
    data:
      - sentences: ["<remove> (alle [meine]|[meine|die]) [lade](ziele|pläne)", "[alle] [meine|die] [lade](ziele|pläne) <to_remove>"]
        slots: {every_goal: true}
      - sentences: ["<remove> [<the>] {details} <goal>", "[<the>] {details} <goal> {details} <to_remove>", "(heb[e]|nimm) <the> <goal> {details} (auf|raus|weg)"]
  skip:
    data:
      - sentences:
          - "(überspring[e]|skip[pe]) [<the>] [nächste[n|s]] {details} [<goal>|<charging>]"
          - "[[<the>] [nächste[n|s]] (<goal>|<charging>)] {details} (überspringen|auslassen|aussetzen|ausfallen lassen|skippen)"
          - "(lass[e]|setz[e]) {details} [[<the>] [nächste[n|s]] (<goal>|<charging>)] {details} (aus|ausfallen)"
      - sentences: ["<i> brauche[n] {details} <car> {details} nicht", "brauche ich <car> nicht", "(du (brauchst|musst)|(brauchst|musst) du) {details} nicht [zu] laden", "(ich bin|bin ich) {details} im homeoffice"]
        slots: {doubt: true}
  away:
    data:
      - sentences:
          - "[ich bin|wir sind|bin|sind|<i> fahre[n]] {details} <away>"
          - "[aktivier[e]] [den] (urlaubs modus|urlaub|abwesenheit) [{details} (an|aktivieren|einschalten)]"
          - "(<i> verreise[n]|<i> (habe[n]|mache[n]) {details} urlaub)"
          - "(pausier[e] [alle|die|meine] [lade]ziele|[alle|die] [lade]ziele {details} (pausieren|aussetzen))"
      - sentences: ["[ich (bin|komme)|wir (sind|kommen)|bin|komme] [erst] (am <day>|<day>|in <span>) [wieder] (zurück|wieder da)", "zurück am <day>"]
        slots: {until: true}
  battery:
    data:
      - sentences:
          - "(<it>|[<the>] [aktuelle[r]] (ladestand|akkustand|batteriestand|ladezustand|soc)) (ist|steht|liegt|hat|beträgt|zeigt) [jetzt] [nur] [noch] ([bei|auf|zu] <percent>|(bei|auf) <any_percent>) [voll|geladen|akku|ladung|an]"
          - "[<the>] [aktuelle[r]] (akku|batterie|ladestand|akkustand|batteriestand|ladezustand|soc) [jetzt] [bei|,] <any_percent>"
          - "(ich bin|wir sind|bin) [jetzt] [nur] [noch] bei <any_percent>"
          - "[ich] hab[e] [jetzt] [nur] [noch] <percent> [akku|im akku|drin|übrig]"
          - "[nur] [noch] <percent> (übrig|restladung)"
          - "(setz[e]|stell[e]|korrigier[e]) [den] (ladestand|akkustand|batteriestand|soc) auf <any_percent>"
          - "[den] (ladestand|akkustand|batteriestand|soc) auf <any_percent> (setzen|korrigieren)"
  set_car:
    data:
      - sentences:
          - "(das|es) ist [<the>] {car}"
          - "[<the>] {car} (ist|hängt|steht|steckt) [jetzt] ((an|in) <charger>|(an|ein)gesteckt|angeschlossen|dran)"
          - "ich hab[e] [<the>] {car} ((an|ein)gesteckt|angeschlossen)"
      - sentences: ["(das|es) ist ein (gast[auto|fahrzeug]|besucher)", "[ein] (gast[auto|fahrzeug]|besuch[er]) (lädt|ist (an|ein)gesteckt)"]
        slots: {guest: true}
  trip:
    data:
      - sentences:
          - "([<i>] fahr[e|en] [<i>]) {details} [<destination> [,] {details} [das sind]] (<distance>|{60..2000:distance} weit) [weit] [<destination>] [{round_trip}]"
          - "[<i>] (muss|müssen|will|wollen|möchte|werde[n]) [<i>] {details} [<destination>] <distance> [weit] [<destination>] [{round_trip}] (fahren|kommen)"
          - "[plan[e]|ich (habe|plane|mache)] {details} [eine] (fahrt|reise|tour|strecke) [von|über|mit] <distance> [{round_trip}] [planen|vor]"
          - "[plan[e]|ich (habe|plane|mache)] {details} [eine] <distance> (fahrt|reise|tour|strecke) [planen|vor]"
  limit:
    data:
      - sentences:
          - "[<set>|erhöh[e]|senk[e]] [<the>|eine|ein] {limit} {details} [auf|von|bei|ist|=] (<any_percent>|<money>) [ein|<to_set>]"
          - "[<set>|halt[e]] {details} <percent> [als] {limit} [<to_set>|halten|behalten]"
      - sentences: ["<remove> [<the>] {limit}", "[<the>] {limit} (<to_remove>|aus|ausschalten)", "kein[e] {limit} [mehr]", "heb[e] <the> {limit} auf"]
        slots: {clear: true}
      - sentences: ["<remove> alle (limits|grenzen)", "alle (limits|grenzen) <to_remove>"]
        slots: {clear: true, limit: all}
      - sentences:
          - "(halt[e]|behalt[e]) {details} (mindestens|über|bei mindestens|auf mindestens) <any_percent> [im akku|vor]"
          - "immer mindestens <any_percent> [im akku] [halten|behalten|haben|vorhalten]"
          - "[lass[e]|<it> (soll|darf)] {details} (nie[mals]|nicht) unter <any_percent> [fallen|sinken|gehen] [lassen]"
        slots: {limit: min_percent}
      - sentences:
          - "(begrenz[e]|limitier[e]) [<charging>|<thing>] auf (<percent>|{40..100:percent})"
          - "[<charging>|<thing>] auf (<percent>|{40..100:percent}) (begrenzen|limitieren)"
          - "[<charge_now>] {details} (maximal|höchstens) [bis|auf] <percent> [<charge>]"
          - "(nur (bis|auf) <percent> <charge>|<charge_now> [<thing>] nur (bis|auf) <percent>)"
        slots: {limit: fill_percent}
      - sentences: ["[<charge_now>] {details} (nicht|nie) (über|mehr als) <percent> [<charge>]"]
        slots: {limit: fill_percent, doubt: true}
      - sentences:
          - "[[be]zahl[e]] {details} (höchstens|maximal|(nie[mals]|nicht) mehr als) <priced> [[be]zahlen|ausgeben]"
          - "[<charge_now>] {details} nur (unter|bis [zu]|für weniger als) <priced> [<charge>]"
          - "(erlaub[e] {details} [bis zu] <priced>|[bis zu] <priced> erlauben)"
        slots: {limit: max_price}
      - sentences: ["nur [noch] <off_peak> [nutzen|verwenden]", "(vermeide <peak>|<peak> vermeiden)"]
        slots: {limit: off_peak_only, enabled: true}
      - sentences: ["(erlaub[e] [laden (in|im|zu)] <peak>|[laden (in|im|zu)] <peak> [wieder] (erlauben|ist (ok|erlaubt)))"]
        slots: {limit: off_peak_only, enabled: false}
  undo:
    data:
      - sentences: ["[mach[e] (das|es)] rückgängig [machen]", "(lösch[e]|streich[e]) das [wieder]", "nimm das zurück"]
  anyway:
    data:
      - sentences: ["(mach[e]|tu) (es|das) trotzdem"]

lists:
  round_trip: {values: [{in: "(pro (strecke|richtung)|je (strecke|richtung)|hin und [dann] [wieder] dieselbe strecke zurück)", out: true}]}
