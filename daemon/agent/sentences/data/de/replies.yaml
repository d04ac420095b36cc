# German replies are built from the results' fields. Warnings and errors exist only in English, and are passed on.
replies:
  weekdays: [Montag, Dienstag, Mittwoch, Donnerstag, Freitag, Samstag, Sonntag]
  on_weekdays: [montags, dienstags, mittwochs, donnerstags, freitags, samstags, sonntags]
  months: [Januar, Februar, März, April, Mai, Juni, Juli, August, September, Oktober, November, Dezember]
  date: "{weekday}, {day}. {month}"
  day_range: "{first} bis {last}"
  daily: täglich
  decimal_point: ","
  km: km
  mi: Meilen
  and: " und "
  help: 'Sag zum Beispiel „Lade, wenn Nebenzeit ist“, „80 % bis morgen um 7“, „Heute Nacht aussetzen“, „Warum lädt es nicht?“ oder „Was hat der letzte Monat gekostet?“'
  hello: Hallo. Sag mir, was das Auto braucht, oder sag „Hilfe“.
  welcome: Gern geschehen.
  guess: "Ich bin nicht sicher, ob ich das verstanden habe. {text}"
  failed: "Das ging nicht. Die Meldung lautet: {text}"
  warning: "Achtung: {text}"
  foreign: "Die Meldung lautet: {text}"
  rest_not_done: Den Rest habe ich nicht ausgeführt.
  unchanged: Ich habe nichts geändert.

  which_charger: "Welche Wallbox: {names}?"
  which_car: "Welches Auto: {names}?"
  which_level: Wie voll? Sag zum Beispiel 80 % oder 20 kWh.
  which_time: Bis wann?
  which_goal: Es gibt mehrere Ziele. Das Ziel für welchen Tag meinst du?
  time_has_passed: Diese Zeit ist schon vorbei. Bis wann?
  away_until: Bis wann bist du weg?
  when_leaving: Wann fährst du los?
  how_far: Wie weit ist es?
  level_unknown: Ich kenne den Akkustand nicht. Auf wie viel Prozent soll ich laden?
  no_goals: Es gibt keine Ziele.
  no_such_goal: So ein Ziel gibt es nicht, ich habe nichts geändert.
  only_next_goal: Ich kann nur den nächsten Termin eines Ziels auslassen und habe nichts geändert.
  beyond_range: So weit reicht auch ein voller Akku nicht.

  time_is: "Es ist {at} Uhr."
  now: "Es ist {at} Uhr am {day}."
  at_present: Gerade
  then: Dann
  off_peak: "{at} ist Nebenzeit, bis {until}."
  peak: "{at} ist keine Nebenzeit. Sie beginnt {until}."
  no_off_peak: Dieser Tarif hat keine Nebenzeit.
  price: "Eine kWh kostet {price}."
  window: "Nebenzeit ist von {start} bis {end}."
  window_now: "Gerade ist Nebenzeit, bis {end}."
  prices: "Am günstigsten ist der Strom von {start} bis {end}, mit {low} pro kWh. Der höchste Preis ist {high}."
  one_price: "Eine kWh kostet durchgehend {low}."
  provisional: Ein Teil der Preise ist geschätzt.

  battery: "Der Akku ist bei {percent} %."
  battery_about: "Der Akku ist bei etwa {percent} %."
  battery_unknown: Ich kenne den Akkustand nicht.
  plugged_false: Das Auto ist nicht angesteckt.
  plugged_none: Ich weiß nicht, ob das Auto angesteckt ist.
  charging_at: "Das Auto lädt mit {power_kw} kW."
  charging_true: Das Auto lädt.
  charging_false: Das Auto lädt nicht.
  charging_none: Ich weiß nicht, ob das Auto lädt.
  unreachable: Die Wallbox ist nicht erreichbar.
  next_start: "Die nächste Ladung beginnt {next_start}."
  range: "Der Akku ist bei {percent} %, das sind etwa {distance}."
  settings: "Eingestellt ist:{details}."
  stay: "Seit dem Anstecken wurden {energy_kwh} kWh für {cost} geladen."
  plan: "Geplant sind {energy_kwh} kWh zwischen {start} und {end}, für {cost}."
  no_plan: Es ist keine Ladung geplant.
  short: "Achtung: Zum Ziel fehlen {short_kwh} kWh."
  goals: "Ziele: {goals}."
  history: "Geladen wurden {energy_kwh} kWh für {cost}. Gegenüber sofortigem Laden ist die Ersparnis {saving}."
  last_charge: "Die letzte Ladung, ab {plug_in}, waren {energy_kwh} kWh für {cost}."
  no_charges_then: In dieser Zeit wurde nicht geladen.
  no_charges: In den letzten 30 Tagen wurde nicht geladen.
  trip: "{km} km brauchen etwa {energy_kwh} kWh."
  trip_no_car: Es ist kein Auto eingerichtet, daher weiß ich nicht, ob der Akku reicht.
  trip_stops: "Eine Ladung reicht nicht: Fahr mit {percent} % los. Ladestopps: {stops}, der erste spätestens nach {km} km."
  trip_fits: "Mit {percent} % bei der Abfahrt kommst du mit {arrival} % an."
  trip_goal_stands: Das bisherige Ziel reicht dafür und bleibt.
  trip_suffices: Der jetzige Stand reicht.
  trip_needs_more: Der jetzige Stand reicht nicht.

  rule_waiting: Die Wallbox hat sich noch nicht gemeldet.
  rule_fault: Die Wallbox meldet eine Störung.
  rule_limit: Der Schutz des Hausanschlusses begrenzt den Strom.
  rule_yielded: Jemand anderes steuert die Wallbox, ich halte mich zurück.
  rule_unplugged: Es ist kein Auto angesteckt.
  rule_start_order: Du hast das Laden gestartet.
  rule_stop_order: Du hast das Laden gestoppt.
  rule_mode_off: Der Modus ist „Aus“.
  rule_mode_now: Der Modus ist „Sofort“.
  rule_reserve: Der Akku ist unter der Reserve.
  rule_plan: Der Plan sieht jetzt Laden vor.
  rule_plan_later: Der Plan sieht das Laden für später vor.
  rule_off_peak: Es ist Nebenzeit.
  rule_solar: Es gibt Solarüberschuss.
  rule_no_surplus: Der Solarüberschuss reicht nicht.
  rule_standby: Das Auto hat von selbst aufgehört und scheint voll zu sein. Strom steht weiter bereit.
  rule_preheating: Für das Vorheizen steht Strom bereit.
  rule_done: Es ist genug geladen.
  rule_price_cap: Deine Preisgrenze lässt das Laden gerade nicht zu.
  rule_held: Ich warte auf eine günstigere Zeit.

  done_start: "Das Laden ist angefordert:{details}."
  done_stop: "Der Ladestopp gilt{details}."
  done_resume: "Es wird wieder automatisch geladen{details}."
  done_set_mode: "Eingestellt:{details}."
  done_set_goal: "Das Ziel steht:{details}."
  done_clear_goal: "Gelöscht:{details}."
  done_skip_goal: "Einmal ausgelassen:{details}."
  done_skip_tonight: "Es wird nicht geladen{details}."
  done_suspend: "Die Ziele ruhen{details}."
  done_set_battery: "Der Akkustand ist notiert:{details}."
  done_set_car: "Das Auto ist notiert{details}."
  done_set_limits: "Eingestellt:{details}."
  not_saved: "Achtung: Das ließ sich nicht speichern und übersteht keinen Neustart."

  offer: "Ich habe noch nichts geändert. Soll ich {what}?"
  offer_start: "das Laden{details} starten"
  offer_stop: "das Laden{details} stoppen"
  offer_resume: "wieder automatisch laden{details}"
  offer_set_mode: "auf{details} umstellen"
  offer_set_goal: "das Ziel{details} setzen"
  offer_clear_goal: "das Ziel{details} löschen"
  offer_clear_goals: "alle {count} Ziele löschen"
  offer_skip_goal: das Ziel einmal auslassen
  offer_skip_tonight: "heute Nacht aussetzen{details}"
  offer_suspend: "die Ziele{details} ruhen lassen"
  offer_set_battery: "den Akkustand{details} notieren"
  offer_set_car: "das Auto{details} notieren"
  offer_set_limits: "das einstellen:{details}"
  offer_trip: "eine Fahrt von{details} einplanen"
  detail_only_if_off_peak_true: nur in der Nebenzeit
  detail_until: "bis {until}"
  detail_by: "bis {by}"
  detail_leaving: "Abfahrt {leaving}"
  detail_repeat: "{repeat}"
  detail_percent: "{percent} %"
  detail_at_percent: "ab {at_percent} %"
  detail_energy_kwh: "{energy_kwh} kWh"
  detail_distance_km: "{distance_km} km"
  detail_round_trip_true: hin und zurück
  detail_car: "({car})"
  detail_charger: "({charger})"
  detail_mode_off: Modus „Aus“
  detail_mode_now: Modus „Sofort“
  detail_mode_smart: Modus „Smart“
  detail_mode_solar: Modus „Solar“
  detail_min_percent: "Reserve {min_percent} %"
  detail_fill_percent: "auffüllen bis {fill_percent} %"
  detail_max_price: "höchstens {max_price} pro kWh"
  detail_fill_below_price: "auffüllen unter {fill_below_price} pro kWh"
  detail_off_peak_only_true: nur Nebenzeit
  detail_off_peak_only_false: auch Hauptzeit
  detail_clear: "{name} aufgehoben"
  name_min_percent: Reserve
  name_fill_percent: Füllgrenze
  name_max_price: Preisgrenze
  name_fill_below_price: Preis zum Auffüllen
  name_off_peak_only: Beschränkung auf die Nebenzeit
