# Political events, after Kashirin (2024). The names of the root and of Character are ontokin's.
triads:
  Political event: [Elements of the situation, Character]
  Elements of the situation: [Event theme, Event participants]
  Event participants: [Objects, Subjects]
  Character: [Peaceful, Combat]

concepts:
  Attack: [Event theme, Combat]
  Civilian: [Subjects, Peaceful]
  Military: [Subjects, Combat]
  Victim: [Attack, Objects]
  Peaceful victim: [Victim, Peaceful]
  Combat victim: [Victim, Combat]
  Terror: [Attack, Peaceful victim]
  War: [Attack, Combat victim]
  Terrorist: [Terror, Subjects]
  shooting: [Attack]
  striking: [Attack]
  killing: [Attack]
  destruction: [Attack]
  death: [Victim]

synonyms:
  Civilian: [citizen]
  Military: [soldier]
  Terror: [terrorism]
  shooting: [shoot]
  striking: [strike, hitting]
  killing: [kill]
  destruction: [destroy]
  death: [dead]
