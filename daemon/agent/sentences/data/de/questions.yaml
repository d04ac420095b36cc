# Questions, and under `guess` the keywords that are tried when no sentence fits.
expansion_rules:
  tell: "(sag[e]|zeig[e]|nenn[e]|gib|(kannst|könntest) du (sagen|zeigen)|weißt du|ich (möchte|will|würde) wissen|prüf[e]|schau|verrat[e]|liste) [,]"
  what_is: "([<tell>] (was|wie) (ist|sind|lautet|lauten)|<tell>)"
  when: "[<tell>] (wann|ab wann|bis wann|um wieviel uhr)"
  subject: "(es|er|sie|du|ich|wir|<car>|<charger>|<charging>)"
  energy: "(strom|energie|kwh|geld|euro)"
  more: "[jetzt|schon|noch|immer noch|wieder|noch immer]"
  asks: "[hey|hallo|und] [wallbox|nightwatt] [,] (was|wann|wie|wieviel|welche[r|s|n]|ist|sind|hat|habe|haben|wird|gibt|lädt|<tell>) {anything}"

intents:
  ask_time:
    data:
      - sentences:
          - "[<tell>] (wie spät|wieviel uhr) [ist es|es ist|haben wir [es]]"
          - "[<what_is>] [die|das] [aktuelle] (uhrzeit|datum|zeit)"
          - "(welche[r|n|s] (tag|datum|wochentag|uhrzeit)|der wievielte|den wievielten) (ist [es]|haben wir)"
  ask_price:
    data:
      - sentences:
          - "(ist [es|<power>|<price>]|sind (wir|<price>)|haben wir|gilt|läuft) <more> {details} [in|im] (<off_peak>|<peak>|günstig|billig|teuer|hoch|niedrig) [aktiv]"
          - "ist <power> {details} (günstig|billig|teuer)"
          - "<tell> ob [es|wir|<power>] <more> (<off_peak>|<peak>|günstig|billig|teuer) (ist|haben|gilt)"
          - "[<what_is>|wie hoch ist] {details} <price>"
          - "[<tell>] (was|wieviel) (kostet|zahle ich [für]) {details} (<power>|[die|eine] kwh|pro kwh)"
          - "wie (teuer|günstig|billig) ist {details} (<power>|es|die kwh)"
          - "(lohnt [es] sich {details} (<charging>|zu laden)|ist {details} (ein guter zeitpunkt|eine gute zeit) zum laden)"
  ask_window:
    data:
      - sentences:
          - "<when> (ist|beginnt|startet|fängt|endet|kommt|gilt|geht|hört|haben wir) {details} [die|der|das] [nächste] (<off_peak>|<peak>) [an|auf|los|vorbei|zu ende]"
          - "<when> (ist|wird) (es|<power>|<price>) <more> (<cheap>|teuer|teurer)"
          - "wie lange (ist|gilt|dauert|geht|läuft|bleibt) [es|<power>] <more> (<off_peak>|günstig|billig) <more>"
          - "wie lange [dauert es] [noch] bis <off_peak>"
          - "nächste[r|s] <off_peak>"
  ask_prices:
    data:
      - sentences:
          - "<when> (ist|sind) {details} (es|<power>|<price>|<charging>) {details} am (günstigsten|billigsten|teuersten|niedrigsten)"
          - "<when> ist {details} (die|der) (günstigste|billigste|beste) (zeit[punkt]|stunde|preis) [zum laden]"
          - "[<what_is>] {details} [die] [strom]preise"
  ask_status:
    data:
      - sentences:
          - "lädt (es|er|sie|<car>|<charger>) <more>"
          - "(lädst du|laden wir|läuft (<charging>|<charger>)|wird [<it>] <more> [auf]geladen) <more>"
          - "(ist|hängt|steckt) <subject> <more> ((an|ein)gesteckt|angeschlossen|verbunden|an|aus|aktiv|am laden|fertig|erreichbar|online|an <charger>|dran)"
          - "<tell> ob <subject> <more> (lädt|geladen wird|((an|ein)gesteckt|angeschlossen|fertig) ist)"
          - "[<what_is>] [<the>] [aktuelle[n|r]] ([lade]status|stand [der dinge]|lage|zustand|überblick) [<charger>|<charging>|<car>]"
          - "(was macht <subject>|wie (sieht|schaut) es [(mit|beim) <subject>] aus|wie läuft (es|<charging>)|was ist los|[ist] alles (ok|in ordnung))"
          - "(mit (wieviel (kw|leistung|ampere)|welcher leistung)|wie schnell) (lädt <subject>|wird geladen)"
          - "([<what_is>|wie hoch ist] [die] ladeleistung|habe ich [<thing>] (an|ein)gesteckt|gibt es (probleme|ein problem|fehler|eine störung))"
          - "lädt <more> ?"
      - sentences:
          - "[<what_is>|wie hoch ist] [<the>] [aktuelle[n|r]] (akkustand|ladestand|batteriestand|ladezustand|füllstand|soc) [<car>]"
          - "[<tell>] wie (voll|leer|weit) (ist <it>|<it> ist) <more> [geladen]"
          - "[bei|auf] wieviel (prozent|%|akku|ladung) [akku] (hat <it>|hab[e] ich|haben wir|ist <it>|steht <it>|sind [es]|ist) <more> [drin|im akku|übrig]"
          - "ist <it> <more> (voll [geladen]|[auf]geladen|leer)"
        slots: {view: battery}
      - sentences:
          - "(welche[r|n|m]|in welchem) [lade]modus (ist|läuft|hast du|bist du|sind wir) [<subject>] [aktiv|eingestellt|an]"
          - "(<what_is>|wie hoch ist) [<the>] [aktuelle[n|r]] ([lade]modus|einstellungen|limits|{limit:which})"
          - "welche (limits|grenzen|einstellungen) (gelten|sind (aktiv|gesetzt|eingestellt)|habe ich)"
        slots: {view: limits}
  ask_range:
    data:
      - sentences:
          - "[<what_is>|wie (hoch|groß) ist] [<the>] [rest]reichweite"
          - "wie weit (komm[e] ich|kommen wir|kommt <it>|kann ich|reicht (<it>|es|die ladung)) <more> [damit] [fahren]"
          - "wieviel (km|reichweite) (hab[e] ich|hat <it>|kann ich|schaffe ich|sind) <more> [fahren|drin]"
  ask_why:
    data:
      - sentences:
          - "(warum|wieso|weshalb) (lädt|lädst|wird|wurde|hat|hast|ist|startet|läuft|wartet|wartest|stoppt|pausiert) [<subject>] {details} [<charging>] <more> [nicht|nichts] [mehr] [so langsam] [[auf]geladen|gestoppt|gestartet|aufgehört [zu laden]|aus|an|pausiert|unterbrochen|voll|angefangen]"
          - "(<tell>|erklär[e] [,]) (warum|wieso) [<subject>] <more> [nicht] (lädt|geladen wird)"
          - "(warum|wieso|weshalb) [nicht]"
          - "(worauf warte(st|t) <subject>|was ist (der grund|das problem)|erklär[e] [das])"
  ask_plan:
    data:
      - sentences:
          - "<when> (ist|wird|lädt|lädst|startet|startest|beginnt|fängt|fängst|endet|hört|geht|hat|erreicht|sind) [<subject>] {details} [mit <charging>] [[auf]geladen|laden|an|auf|los|weiter|erreicht] [zu laden|mit <charging>] [sein]"
          - "<when> <subject> {details} (lädt|ist|wird|startet|beginnt)"
          - "<when> (ist|beginnt|startet) (die|der) nächste (ladung|ladevorgang)"
          - "([<what_is>] [<the>|dein] [aktuelle[n|r]] [lade]plan|wie sieht (der|dein) [lade]plan {details} aus|was (ist|hast du) {details} (geplant|vor))"
          - "wie lange [(dauert|lädt|braucht|muss) [<subject>|das]] <more> [laden] [[,] bis <subject> (voll|fertig|geladen) ist]"
          - "(was|wieviel) (wird|kostet) {details} (<charging>|das|es) {details} [kosten]"
          - "(wird|ist) <it> {details} (rechtzeitig|pünktlich|{until} (<time>|<day>)) {details}"
          - "wird [<it>] {days_ahead} {details} geladen"
          - "(schaffst du (es|das)|schafft <it> (es|das)|klappt das) [rechtzeitig]"
  ask_goals:
    data:
      - sentences:
          - "[<what_is>] [alle] [<the>] [aktuelle[n|s]|nächste[s]] [lade]ziel[e] [an|auf|anzeigen]"
          - "(welche[s]|was für) [ein] [lade]ziel[e] (hab[e] ich|haben wir|gibt es|sind|ist) [gesetzt|eingestellt|aktiv|geplant]"
          - "(gibt es|hab[e] ich|ist) {details} [ein] [lade]ziel[e] [gesetzt|eingestellt]"
  ask_history:
    data:
      - sentences:
          - "[<tell>] (was|wieviel) [<energy>] (hat|hab[e]|haben|hast|wurde[n]) [mich|ich|wir|du] {details} [<charging>|(fürs|für das|beim|zum) laden] {details} [insgesamt|bisher] (gekostet|ausgegeben|[be|ge]zahlt|geladen|verbraucht|gespart)"
          - "(was|wieviel) kostete [mich] {details} [<charging>]"
          - "wie teuer war {details} [<charging>]"
          - "[<what_is>|wie hoch (waren|sind)|was waren] [<the>] {details} ([lade|strom|gesamt]kosten|[lade](historie|verlauf|statistik)|verbrauch|ersparnis)"
          - "wie oft (hab[e] ich|haben wir|wurde) {details} geladen"
      - sentences:
          - "(was|wieviel) hat <the> letzte (ladung|ladevorgang|laden) gekostet"
          - "<when> (war <the> letzte (ladung|ladevorgang)|(wurde|hab[e] ich) (zuletzt|das letzte) geladen)"
        slots: {last_charge: true}
  ask_trip:
    data:
      - sentences:
          - "(schaff[e] ich|schaffen wir|komm[e] ich|kann ich|schafft <it>) {details} [noch] <distance> [weit] [fahren]"
          - "(reicht (<it>|das|die ladung)|hab[e] ich genug [akku|strom|ladung]) {details} für <distance>"
  ask_facts:
    data:
      - sentences: ["was (hast du dir gemerkt|weißt du über mich)"]
  ask_small_talk:
    data:
      - sentences: ["hilfe", "was kannst du [alles]", "was kann ich [dich] (sagen|fragen)", "wer bist du"]
        slots: {reply: help}
      - sentences: ["(danke [schön|sehr|dir]|dankeschön|vielen dank)"]
        slots: {reply: welcome}
      - sentences: ["(hallo|hi|hey|moin|servus|guten (morgen|tag|abend))"]
        slots: {reply: hello}
  guess:
    data:
      - sentences: ["{anything} (warum|wieso|weshalb) {anything} (lädt|lädst|laden|geladen|ladung|wallbox|auto) {anything}"]
        slots: {intent: ask_why}
      - sentences: ["<asks> ({period}|im {month}) {anything} (gekostet|ausgegeben|bezahlt|geladen|verbraucht|gespart) {anything}", "<asks> [lade|strom]kosten {anything} ({period}|im {month}) {anything}"]
        slots: {intent: ask_history}
      - sentences: ["<asks> (günstigsten|billigsten|strompreise) {anything}"]
        slots: {intent: ask_prices}
      - sentences: ["<asks> (<off_peak>|<peak>|günstig|billig|strompreis|tarif) {anything}"]
        slots: {intent: ask_price}
      - sentences: ["<asks> [lade]ziel[e] {anything}"]
        slots: {intent: ask_goals}
      - sentences: ["[<tell>] (wann|wie lange|wird) {anything} (lädt|laden|geladen|ladung|fertig|voll) {anything}", "<asks> (ladeplan|geplant) {anything}"]
        slots: {intent: ask_plan}
      - sentences: ["<asks> (lädt|wallbox|akku|batterie|status) {anything}"]
        slots: {intent: ask_status}
