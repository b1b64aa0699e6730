# What question patterns mean. docs/meaning.md explains the notation.

questions:
  what be the X of E: (?what, the X of, E)
  who be the X of E: (?who, the X of, E)
  who V E: (?who, V, E)
  which N VP: ""
  WH be E: is E
  where be E: (E, where, ?where)
  when be E: (E, when, ?when)
  where AUX E V: (E, V where, ?where)
  when AUX E V: (E, V when, ?when)
  where AUX E V PP: (E, V where, ?where)
  when AUX E V PP: (E, V when, ?when)
  where AUX E V E: (E1, V where, ?where)
  when AUX E V E: (E1, V when, ?when)
  when AUX E V P: (E, V when, ?when)
  when AUX V E: (E, V when, ?when)
  where P E AUX E V: (E2, V where, ?where) (?where, P, E1)
  why AUX E V: (E, V why, ?why)
  how AUX E V: (E, V how, ?how)
  ASK I where E V: (E, V where, ?where)
  ASK I when E V: (E, V when, ?when)
  whose X be E: (E, the X of, ?whose)
  where be the X of E: (?where, the X of, E)
  when be the X of E: (?when, the X of, E)
  WH VP: ""
  WH GAP: ""
  what N VP: ""
  WH N GAP: ""
  which of N VP: ""
  which of E VP: is E
  P WH N AUX E V: (E, V P, ?which)
  P WH N E AUX V: (E, V P, ?which)
  P WH N AUX E V E: (E1, V P, ?which)
  P WH N AUX E V PP: (E, V P, ?which)
  P WH N be E: (E, P, ?which)
  P WH AUX E V: (E, V P, ?whom)
  WH N AUX I V P E: (E, V, ?which)
  WH N be there: ""
  WH be the X to VP: ""
  WH X AUX E have: (?what, the X of, E)
  give I all X: (?all, a, X)
  ASK (I) (D) NAME X: (?all, a, X) (?all, of, NAME)
  ASK (I) E: is E
  how X be E: (E, how X, ?how)
  how X be the X of E: (?how, the X2 of, E)
  how X AUX E have: (E, X, ?how)
  how X AUX E V: (E, V, ?how)
  how many X do E have: count (?many, the X of, E)
  P how many N AUX E V: count (E, V P, ?many)
  how many N be there: count
  how many N be there R: count
  how many N VP: count
  how many N GAP: count
  be E E: yes/no same E1 E2
  be E D N: yes/no about E
  be E R: yes/no about E
  be E X: yes/no (E, X, ?it)
  be E V: yes/no (E, V, ?it)
  be there D N: yes/no
  be E ER than E: yes/no (E1, ER, ?it) (E2, ER, ?other) [?it ER ?other]
  do E VP: yes/no about E
  have E VP: yes/no about E
  AUX E VP: yes/no about E
  E be the X of WH N: (E, the X of, ?which)
  E (be) V (P) WH (N): (E, V P, ?which)
  E be P WH N: (E, P, ?which)
  be there E: yes/no is E
  P how many N E V E: count (E1, V P, ?many)
  P how many N E have X: count (E, X P, ?many)
  P how many N AUX E V E: count (E1, V P, ?many)
  P how many N AUX E V PP: count (E, V P, ?many)
  P how many N be E: count (E, P, ?many)
  P WH N AUX E have (D) X: (E, X P, ?which)
  P WH N AUX V E: (E, V P, ?which)
  how many N AUX E have: count (E, have, ?many)
  how many N R: count
  how X be E R: (E, how X, ?how) about E
  how X N GAP: ""
  WH N be E: (E, of, ?which)
  WH N R: ""
  WH N be there R: ""
  WH of E VP: is E
  WH be E V: (E, V, ?what)
  where AUX E V P: (E, V where, ?where)
  where AUX E V P E: (E1, V where, ?where) (E1, V P, E2)
  when AUX E V P E: (E1, V when, ?when) (E1, V P, E2)
  when AUX E V E PP: (E1, V when, ?when)
  where AUX E V E PP: (E1, V where, ?where)
  when AUX E be V: (E, V when, ?when)
  when AUX E be X: (E, X when, ?when)
  why AUX E V E: (E1, V why, ?why)
  how AUX E V E: (E1, V how, ?how)
  do E have ER X than E: yes/no (?it, the X of, E1) (?other, the X of, E2) [?it ER ?other]

# The parts that longer questions are made of. ?it is the part's topic.
parts:
  E:  # Stands wherever a name can.
    the X of E: (?it, the X of, E)
    (D) X of E: (?it, the X of, E)
    the X P E: (?it, the X of, E)
    E 's X: (?it, the X of, E)
    E 's EST X: (?it, the X of, E) (?it, EST, ?other) [EST ?other]
    E 's X P E: (?it, the X of, E1) (?it, P, E2)
    (D) (NUM) N: ""
    all the N: ""
    E 's N: (?it, of, E)
    E 's EST X P E: (?it, the X of, E1) (?it, P, E2) (?it, EST, ?other) [EST ?other]
    (D) X NAME: is NAME
    (D) NAME X: is NAME
    (D) X NAME X NAME: is NAME2
    NAME X NAME: is NAME2
    NAME NAME: is NAME1
    NAME 's NAME: is NAME2
    D NAME: is NAME
    a X of all N: ""
    NUM: is NUM
    (both) E and E: is E1 E2
  N:  # A noun with its modifiers.
    X: (?it, a, X)
    NAME X: (?it, a, X) (?it, of, NAME)
    N R: ""
    X NAME X: (?it, a, X2) (?it, of, NAME)
    NAME: (?it, a, NAME)
    (NUM) EST N: (?it, EST, ?other) [EST ?other]
    X EST N: (?it, EST, ?other) [EST ?other]
    X NUM X: (?it, a, X2)
    NUM X: (?it, a, X)
    V N: (?other, V, ?it)
    ER N: ""
    NAME N: (?it, of, NAME)
    X and X: (?it, a, X1) (?it, a, X2)
    X NAME: (?it, a, NAME)
  R:  # What may follow a noun, or "be".
    P E: (?it, P, E)
    V E: (?it, V, E)
    V P E: (?it, V P, E)
    V by E: (E, V, ?it)
    X P E: (?it, X P, E)
    THAT VP: ""
    THAT E V (P): (E, V P, ?it)
    E V (P): (E, V P, ?it)
    where E V: (E, V where, ?it)
    where E AUX V: (E, V where, ?it)
    whose X be E: (E, the X of, ?it)
    with AMOUNT: ""
    ER than NUM (X): (?it, ER, ?other) [?other ER NUM]
    ER than E: (?it, ER, ?other) (E, ER, ?third) [?other ER ?third]
    V P E TIME NUM: (?it, V P, E) (?it, V when, ?other) [?other TIME NUM]
    V TIME NUM: (?it, V when, ?other) [?other TIME NUM]
    V ER than NUM: (?it, V when, ?other) [?other ER NUM]
    V between NUM and NUM: (?it, V when, ?other)
    V P E P E: (?it, V P1, E1) (?it, V P2, E2)
    V P and V E: (E, V1, ?it) (?it, V2, E)
    V (P): (?it, V P, ?other)
    R and R: ""
    P THAT E V (E): (E1, V P, ?it)
    P THAT E AUX V: (E, V P, ?it)
    THAT E AUX V (P): (E, V P, ?it)
    THAT E have: (E, have, ?it)
    where E V E: (E1, V where, ?it)
    whose X V (P) E: (?other, the X of, ?it) (?other, V P, E)
    to V E: (?it, V, E)
  VP:  # What is said of a subject.
    V E: (?it, V, E)
    V P E: (?it, V P, E)
    V E PP: (?it, V, E)
    V the EST X: (?it, V, ?other) (?other, a, X) [EST amount ?other]
    V ER than NUM X: (?it, V, ?other) (?other, a, X) [amount ?other ER NUM]
    (have) be R: ""
    be D N: ""
    be N: ""
    have AMOUNT: ""
    have (D) X: (?other, the X of, ?it)
    have E: (?it, have, E)
    have V (P) E: (?it, V P, E)
    VP and VP: ""
    V (P): (?it, V P, ?other)
    V P E P E: (?it, V P1, E1) (?it, V P2, E2)
    V P P E: (?it, V P2, E)
    V E E: (?it, V, E1)
    V the EST: (?it, V, ?other) [EST amount ?other]
    V P the EST X: (?it, V P, ?other) (?other, a, X) [EST amount ?other]
    be X: (?it, X, ?other)
    be (the) EST: (?it, EST, ?other) [EST ?other]
    be E: (?it, is, E)
    AUX VP: ""
    X VP: ""
    VP X: ""
  GAP:  # A clause that lacks its object.
    AUX E (be) V (P): (E, V P, ?it)
    be E P: (E, P, ?it)
    be E D X P: (E, X P, ?it)
    be E V by: (?it, V, E)
    AUX E V P P: (E, V, ?it)
    AUX E have: (E, have, ?it)
    AUX E V (P) PP: (E, V P, ?it)
    AUX E V E P: (E1, V P, ?it)
    AUX E V E: (E1, V, ?it)
    AUX E have PP: (E, have, ?it)
    AUX E V to V: (E, V2, ?it)
    be E X P: (E, X P, ?it)
  PP:  # Its words are unused, so the question gets a query but no answer.
    P (D) X: ""
    P NAME: ""
    P NUM: ""
    PP PP: ""
  AMOUNT:
    ER than NUM X: (?other, the X of, ?it) [amount ?other ER NUM]
    P EST NUM X: (?other, the X of, ?it) [amount ?other EST NUM]
    a X of ER than NUM: (?other, the X of, ?it) [?other ER NUM]
    a X of P EST NUM: (?other, the X of, ?it) [?other EST NUM]
    the EST X: (?other, the X of, ?it) [EST amount ?other]
    a X of P EST X: (?other, the X1 of, ?it)
    ER X than E: (?other, the X of, ?it) (?third, the X of, E) [amount ?other ER ?third]

classes:
  WH: [what, which, who, whom]
  THAT: [that, which, who]
  D: [the, a, all, every, some, any, another, this, each]
  AUX: [do, be, have, can, will]
  ASK: [give, show, list, name, find, tell]
  P: [at, in, "on", of, by, with, from, to, for, after, before, since, as, into, through, around,
      about, within, during, under, over, across, along, near, up, down, out, "off",
      against, among, between, above, below, behind, beside, inside, onto, toward, towards, via,
      until, per, like]
  TIME: [after, before, since]

# Words that restrict nothing.
anything: [people, person, thing, one, world, earth, everyone, ever, also]

# Words that ask for less, not more.
lower: [less, fewer, least, fewest, few, small, short, low, light, shallow, cheap, early, old, first, before]

# Relations that hold along a chain: the Louvre is in Paris, and so in France.
transitive: [in, at, within, inside, locate in, situate in]

# "How many" with these nouns and verbs asks for a stored number, which has one of these labels.
quantities:
  inhabitant: [population, population total]
  resident: [population, population total]
  people: [population, population total]
  person: [population, population total]
  live in: [population, population total]
  employee: [number of employees]
  page: [number of pages]

# Further labels for a relation, from its subject to its object and in the inverse direction.
labels:
  in: &location [location, located in, country, city, state, region, continent, part of, is part of,
                 located in area, flows through]
  at: *location
  within: *location
  inside: *location
  from: [birth place, origin, country, nationality]
  by: [author, creator, director, artist, producer, composer, architect, developer]
  is: [nationality, citizenship]
  have: &parts [has, contains, has part, capital, member, starring, language, official language]
  with: *parts
  bear in: [birth place, birth date, birth year]
  bear where: [birth place]
  bear when: [birth date, birth year]
  die in: [death place, death date]
  die where: [death place]
  die when: [death date]
  die how: [death cause, cause of death]
  found when: [founding date, founding year]
  found in: [founding date, founding year]
  marry to: [spouse]
  marry: [spouse]
  where: [location, located in, country]
  when: [date, year]
  tall: [height, elevation]
  high: [height, elevation]
  low: [height, elevation]
  long: [length]
  short: [length, height]
  deep: [depth]
  heavy: [weight, mass]
  light: [weight, mass]
  large: [area, size, population]
  big: [area, size, population]
  small: [area, size, population]
  old: [birth date, founding date, founded, year]
  young: [birth date, founding date, founded, year]
  early: [date, year]
  late: [date, year]
inverse_labels:
  in: *parts
  have: *location
  write: [author]
  star: [starring]
  star in: [starring]
  play in: [starring]
  speak in: [language, official language]
  design: [architect]
  wife: [spouse]
  husband: [spouse]
  inhabitant: [population]
