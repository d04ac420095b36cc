# English results carry their own message; these are the other things that the sentence path says.
replies:
  weekdays: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
  on_weekdays: [Mondays, Tuesdays, Wednesdays, Thursdays, Fridays, Saturdays, Sundays]
  months: [January, February, March, April, May, June, July, August, September, October, November, December]
  date: "{weekday} {day} {month}"
  day_range: "{first} to {last}"
  daily: every day
  decimal_point: "."
  km: km
  mi: miles
  and: " and "
  help: 'Try "start charging if it is off-peak", "80 % by 7 tomorrow", "skip tonight", "why is it not charging?" or "what did last month cost?"'
  hello: 'Hello. Tell me what the car needs, or say "help".'
  welcome: You are welcome.
  guess: "I am not sure that I understood. {text}"
  failed: "{text}"
  warning: "{text}"
  rest_not_done: I have not done the rest.
  unchanged: I have changed nothing.

  which_charger: "Which charger: {names}?"
  which_car: "Which car: {names}?"
  which_level: To what level? Say, for example, 80 % or 20 kWh.
  which_time: By what time?
  which_goal: There are several goals. Which day's goal do you mean?
  time_has_passed: That time has passed. By when?
  away_until: Until when are you away?
  when_leaving: When are you leaving?
  how_far: How far is it?
  level_unknown: I do not know the battery level. To what level shall I charge?
  no_goals: There are no goals.
  no_such_goal: There is no such goal, so I have changed nothing.
  only_next_goal: I can skip a goal only when it is next due, so I have changed nothing.
  beyond_range: That is further than one full battery goes.

  time_is: "It is {at}."
  battery: "The battery is at {percent} %."
  battery_about: "The battery is at about {percent} %."
  battery_unknown: I do not know the battery level.
  plugged_false: The car is not plugged in.
  plugged_none: I cannot tell whether the car is plugged in.
  charging_true: The car is charging.
  charging_false: The car is not charging.
  charging_none: I cannot tell whether the car is charging.
  range: "The battery is at {percent} %, which is about {distance}."
  settings: "The settings are:{details}."
  stay: "Since plug-in the car has taken {energy_kwh} kWh, for {cost}."
  prices: "Power is cheapest from {start} until {end}, at {low} per kWh. The highest price is {high}."
  one_price: "A kWh costs {low} throughout."
  provisional: Some of the prices are estimates.
  last_charge: "The last charge, from {plug_in}, was {energy_kwh} kWh for {cost}."
  no_charges: There are no charges in the last 30 days.

  offer: "I have changed nothing yet. Shall I {what}?"
  offer_start: "start charging{details}"
  offer_stop: "stop charging{details}"
  offer_resume: "go back to automatic charging{details}"
  offer_set_mode: "switch to{details}"
  offer_set_goal: "set a goal:{details}"
  offer_clear_goal: "delete that goal{details}"
  offer_clear_goals: "delete all {count} goals"
  offer_skip_goal: skip that goal once
  offer_skip_tonight: "skip charging tonight{details}"
  offer_suspend: "suspend the goals{details}"
  offer_set_battery: "record the battery as{details}"
  offer_set_car: "record the car as{details}"
  offer_set_limits: "set this:{details}"
  offer_trip: "plan for a trip of{details}"
  detail_only_if_off_peak_true: if it is off-peak
  detail_until: "until {until}"
  detail_by: "by {by}"
  detail_leaving: "leaving {leaving}"
  detail_repeat: "{repeat}"
  detail_percent: "{percent} %"
  detail_at_percent: "at {at_percent} %"
  detail_energy_kwh: "{energy_kwh} kWh"
  detail_distance_km: "{distance_km} km"
  detail_round_trip_true: and back
  detail_car: "({car})"
  detail_charger: "({charger})"
  detail_mode_off: mode off
  detail_mode_now: mode now
  detail_mode_smart: mode smart
  detail_mode_solar: mode solar
  detail_min_percent: "a reserve of {min_percent} %"
  detail_fill_percent: "fill to {fill_percent} %"
  detail_max_price: "at most {max_price} per kWh"
  detail_fill_below_price: "fill up below {fill_below_price} per kWh"
  detail_off_peak_only_true: off-peak only
  detail_off_peak_only_false: peak power allowed
  detail_clear: "no {name}"
  name_min_percent: reserve
  name_fill_percent: fill level
  name_max_price: price limit
  name_fill_below_price: price for filling up
  name_off_peak_only: restriction to off-peak
