# How a Universal Dependencies tree becomes a formula. See docs/meaning.md.

# A relation's rule, and the predicate that it writes. A subtype with no line follows its relation.
relations:
  nsubj: [subject, Agent]
  nsubj:pass: [subject, Patient]
  csubj: [subject, Agent]
  csubj:pass: [subject, Patient]
  obl:agent: [argument, Agent]
  obj: [argument, Patient]
  iobj: [argument, To]
  obl: [oblique, Circumstance]
  nmod: [oblique, Of]
  nmod:poss: [possessor, Of]
  nmod:desc: [compound, Title]
  compound: [compound, NN]
  nummod: [compound, Count]
  compound:prt: [name, ""]
  flat: [name, ""]
  fixed: [name, ""]
  goeswith: [name, ""]
  amod: [adjective, Theme]
  advmod: [adverb, Manner]
  appos: [apposition, Same]
  acl: [attribute, About]
  acl:relcl: [relative, About]
  advcl: [adverbial, While]
  ccomp: [complement, Content]
  xcomp: [controlled, Content]
  conj: [conjunct, ""]
  cc: [coordinator, ""]
  det: [determiner, Quantity]
  case: [marker, ""]
  mark: [marker, ""]
  aux: [auxiliary, Modal]
  cop: [copula, ""]
  expl: [expletive, ""]
  punct: [punctuation, ""]

# The order in which an event's roles are written. Other roles follow alphabetically.
roles: [Agent, Theme, Patient]

# A question word, and the roles that can answer it.
questions:
  who: []
  whom: []
  what: []
  which: []
  why: [Because, Because_Of]
  how: [Manner, By, With]
  where: [In, At, "On"]
  when: [In, At, "On", Circumstance]

# Word sequences before a noun, or before "of" and a plural noun. N is a numeral.
quantifiers:
  all: every
  each: every
  every: every
  every single: every
  each and every: every
  every one: every
  each one: every
  none: none
  not a: none
  not a single: none
  not one: none
  some: some
  not all: not_every
  not every: not_every
  both: both
  neither: neither
  the N: all_of
  all N: all_of
  all the N: all_of
  N: at_least
  at least N: at_least
  N or more: at_least
  no fewer than N: at_least
  no less than N: at_least
  not fewer than N: at_least
  not less than N: at_least
  more than N: more_than
  at most N: at_most
  N or fewer: at_most
  N or less: at_most
  no more than N: at_most
  not more than N: at_most
  fewer than N: fewer_than
  less than N: fewer_than
  exactly N: exactly
  precisely N: exactly
  just N: exactly
  only N: exactly
  several: several
  a few: a_few
  at least a few: a_few
  most: most
  more than half: most
  many: many
  a lot: many
  lots: many
  few: few
  how many: wh
  more: more
  fewer: fewer
  N more: more_by
  as many: as_many
  at least as many: as_many
  about N: unknown
  around N: unknown
  over N: unknown
  under N: unknown
  up to N: unknown
  some N: unknown
  from N to N: unknown
  between N and N: unknown
  N to N: unknown
  N or N: unknown

# Opposite ends of one scale. An adjective has one entry at most.
antonyms: {fast: slow, tall: short, large: small, big: little, old: young, heavy: light, high: low,
  rich: poor, strong: weak, hot: cold, good: bad, expensive: cheap, wide: narrow, early: late}

# Determiners and logical words. Quote words such as "no", which YAML reads as booleans.
every: [every, each, all, everyone, everybody, everything]
none: ["no", nobody, nothing, none]
some: [some, someone, somebody, something]
definite: [the, this, that, these, those]
negations: [not, never, n't, nt]
disjunctions: [or, nor]
conditions: [if, unless]
modals: [can, could, may, might, must, shall, should, would, ought]
relative_pronouns: [who, whom, which, that, whose, where, when]
# Quantity words that make a noun phrase opaque unless they are part of one of the `quantifiers`.
quantity_adjectives: [few, fewer, fewest, little, less, least, many, much, more, most, several,
  half, zero, enough, insufficient, sufficient, numerous, countless, various, multiple, such,
  certain, "no", none, scant, minimal, negligible, average, typical, same, different, respective]
quantity_nouns: [half, third, quarter, percent, percentage, majority, minority, fraction,
  proportion, number, amount, couple, pair, dozen, hundred, thousand, million, billion, lot, plenty,
  handful, rest, remainder, total, maximum, minimum, average, lack, absence, shortage, kind, sort,
  type]
# A number before these is a measure. After "for", one of the `time_units` is a duration.
units: [second, minute, hour, day, week, month, year, decade, century, time, inch, foot, yard, mile,
  meter, metre, kilometer, kilometre, centimeter, centimetre, gram, kilo, kilogram, pound, ounce,
  ton, tonne, liter, litre, gallon, degree, dollar, euro, cent, percent, point, "$", £, €, "%"]
time_units: [second, minute, hour, day, week, month, year, decade, century]

# Adverbs. Any other is opaque, except one that ends in -ly, follows its verb and is not a hedge.
event_adverbs: [quickly, slowly, quietly, loudly, carefully, carelessly, happily, sadly, angrily,
  eagerly, gently, calmly, gladly, proudly, politely, rudely, suddenly, finally, eventually,
  immediately, recently, secretly, deliberately, accidentally, successfully, easily, freely, softly,
  silently, swiftly, rapidly, hastily, fast, hard, well, loud, aloud, here, there, home, abroad,
  away, back, inside, outside, indoors, outdoors, upstairs, downstairs, overseas, around, again,
  late, early, soon, yesterday, today, tomorrow, tonight, now, currently, then, together, alone]
connective_adverbs: [also, too, however, therefore, moreover, nevertheless, indeed, still, already]
intensifiers: [very, really, extremely, highly, truly]
hedges: [maybe, perhaps, possibly, probably, allegedly, supposedly, reportedly, apparently,
  seemingly, presumably, purportedly, ostensibly, conceivably, potentially, hopefully, ideally,
  theoretically, hypothetically, nominally, officially, virtually, practically, figuratively,
  metaphorically, symbolically, vicariously, mentally, likely, unlikely, almost, nearly, hardly,
  barely, scarcely, rarely, seldom, infrequently, occasionally, usually, generally, typically,
  normally, mostly, mainly, largely, partly, partially, incompletely, unsuccessfully, vainly,
  falsely, only, exclusively, solely, merely, formerly, previously, initially, originally,
  respectively, collectively, jointly, differently, equally]

# Prepositions and subordinators. Any other is opaque.
locative_prepositions: [in, "on", at, near, inside, outside, within, under, beneath, below, above,
  over, behind, beside, by, from, with, across, along, around, among, through, throughout, into,
  onto, underneath, in front of, next to, out of]
event_prepositions: [to, for, of, about, against, "off", up, down, toward, towards, past, via, upon,
  during, without]
# These are opaque under a negation, which may or may not include them.
circumstantial_prepositions: [before, after, since, until, despite, because of, due to]
# The clause after one of these is asserted; after one of the `unreal_markers` it is not.
factive_markers: [because, although, though, whereas]
unreal_markers: [to, in order to, before, after, until, while, when, so that, instead of,
  rather than]
# What happens "in" these need not happen.
fictions: [paper, luck, dream, imagination, mind, fantasy, theory, principle, opinion, view, story,
  novel, film, movie, fiction, legend, myth, play, game, painting, picture, version, account, case,
  event, absence, name, spirit, vain, place, lieu, danger]

# Verbs with a clause. It follows from `factives` with "that", and from `implicatives` with "to".
factives: [know, realize, realise, regret, notice, discover, remember, forget, reveal]
implicatives: [manage, happen, bother, force, compel]
negative_implicatives: [fail, forget, neglect]
perception_verbs: [see, hear, watch, get]
# Whoever believes that Mary ran fast believes that she ran. Other attitudes allow no such step.
monotone_attitudes: [believe, think, know, say, claim, report, realize, realise, notice, want, try,
  intend, plan, promise, manage, use, seem, appear]
subject_control: [promise, strike]
# A conditional after one of these is more probably an indirect question.
interrogative_verbs: [ask, wonder, know, doubt, check, see, tell, say, decide, care]
# An indefinite subject of these need not exist.
raising_predicates: [exist, seem, appear, tend, go, likely, unlikely, certain, sure, about, suppose,
  necessary, possible, impossible, missing, absent, lack, remain]

# Verbs whose object need not exist. Dropping its modifier is invalid after `nonmonotone_verbs`.
intensional_verbs: [want, need, seek, require, desire, request, demand, order, expect, await,
  imagine, owe, promise, offer, plan, propose, suggest, recommend, deserve, hunt, draw, paint,
  depict, describe, design, resemble, worship, predict]
nonmonotone_verbs: [become, remain, lack, miss, avoid, prevent, deny, refuse, reject, forbid,
  prohibit, ban, oppose, fear, dread, doubt, cancel, stop, quit, risk, fake, feign, simulate,
  preclude, omit, skip, exclude, escape, ignore, threaten]
# In the progressive, their object may never be completed.
creation_verbs: [build, write, make, create, construct, bake, cook, knit, compose, develop, produce,
  prepare, dig]
# A bare object of these is a kind: liking red apples is not liking apples.
kind_object_verbs: [like, love, hate, dislike, prefer, enjoy, adore, detest, admire, respect, trust,
  understand, know]
# Events of these are ordered by "before" and "after", as are those of verbs with an object.
punctual_verbs: [leave, arrive, depart, die, enter, exit, finish, start, stop, resign, retire, win,
  lose, fall, land, return, wake, graduate, explode, collapse, appear, disappear, call, come]
# An intransitive use of these does not follow from the transitive one.
ergative_verbs: [break, open, close, shut, melt, freeze, boil, burn, sink, grow, run, move, stop,
  start, begin, end, change, turn, roll, fly, walk, drop, crash, explode, increase, decrease,
  improve, bend, split, tear, spread, dry, hang, stand, land, return, wake, drown, starve, shake,
  bounce, spin, collapse, shatter, work, pass, fail, shave, wash, dress, hide, ring, hurt, count]

# Plurals. These predicates hold of a group; the `reciprocal_verbs` do so only without an object.
collective_predicates: [meet, marry, kiss, hug, fight, gather, assemble, collide, agree, disagree,
  differ, disperse, surround, outnumber, share, mix, combine, compare, connect, separate, unite,
  merge, swap, exchange, similar, alike, identical, equal, different, married, numerous, friend,
  sibling, brother, sister, neighbor, neighbour, colleague, enemy, partner, cousin, twin]
reciprocal_verbs: [meet, marry, kiss, hug, fight]
collective_markers: [together, other, another, same, different, respectively, jointly, collectively,
  total, altogether]
# A bare plural subject is a kind before `kind_predicates`, and existential before `temporary_states`.
kind_predicates: [extinct, rare, common, widespread, scarce, abundant, plentiful, endangered,
  popular, invent, species]
temporary_states: [available, present, ready, visible, asleep, awake, busy, hungry, sick, drunk,
  open, closed]

# Modifiers. A fake gun is no gun, and a stone lion is no lion.
privatives: [fake, "false", former, alleged, so-called, would-be, counterfeit, imaginary, fictional,
  fictitious, future, potential, toy, possible, probable, likely, unlikely, supposed, suspected,
  purported, putative, presumed, reputed, apparent, seeming, ostensible, self-proclaimed,
  self-styled, prospective, aspiring, wannabe, ex, past, previous, onetime, one-time, erstwhile,
  retired, deposed, late, artificial, synthetic, imitation, mock, pretend, phony, phoney, bogus,
  sham, forged, spurious, pseudo, faux, simulated, virtual, mythical, legendary, hypothetical,
  theoretical, imagined, nonexistent, non-existent, impossible, proposed, planned, intended,
  expected, predicted, attempted, failed, cancelled, canceled, aborted, averted, rumored, rumoured,
  accused, honorary, deputy, vice, assistant, model, replica, stuffed, miniature, near, almost,
  nearly, allegedly, formerly, supposedly]
materials: [stone, plastic, paper, rubber, wax, chocolate, cardboard, clay, marble, bronze, teddy,
  cartoon, sea]
# A red car is red, whereas a small elephant is small only for an elephant.
colors: [red, green, blue, yellow, black, white, brown, gray, grey, pink, purple, orange]
absolutes: [wooden, dead, alive, married, unmarried, open, closed, vegetarian, male, female,
  pregnant, round, square, wet, empty, broken, hungry, thirsty, sick, tired, asleep, naked, blond,
  blonde, bald, blind, deaf, mortal, carnivorous, electric]
nationalities: [african, american, arab, argentinian, asian, australian, austrian, belgian,
  brazilian, british, canadian, chinese, czech, danish, dutch, egyptian, english, european, finnish,
  french, german, greek, hungarian, indian, irish, italian, japanese, korean, mexican, norwegian,
  polish, portuguese, russian, scandinavian, scottish, spanish, swedish, swiss, turkish, welsh]
# Like a superlative, these depend on the whole noun phrase.
ordinals: [only, sole, first, second, third, last, next, main, other]
# An indefinite after these and a preposition need not exist.
intensional_nouns: [picture, painting, drawing, portrait, statue, image, story, idea, thought,
  dream, fear, hope, risk, threat, chance, possibility, danger, plan, promise, rumor, rumour, need,
  search, desire, demand, request, prevention, denial, accusation, allegation, suspicion, illusion,
  description]

# A clause after one of these is more probably its content than a relative clause.
content_nouns: [rumor, rumour, claim, belief, idea, notion, hope, fear, news, possibility, chance,
  theory, hypothesis, assumption, suggestion, allegation, accusation, suspicion, impression, lie,
  myth, thought, assertion, statement, prediction, speculation, risk, evidence, proof, sign, doubt]

# Pronoun resolution. The object of one of these is not "he" or "she".
inanimate_object_verbs: [buy, sell, own, read, write, eat, drink, sign, deliver, build, open, close,
  rent, use, cook, break, repair, publish]
# "It" refers to nothing as the subject of the `impersonals`.
impersonals: [rain, snow, hail, seem, appear, happen, take, late, early, dark, cold, hot, warm,
  sunny, time]
person_nouns: [person, man, woman, boy, girl, child, kid, baby, adult, lady, gentleman, guy, mother,
  father, parent, son, daughter, brother, sister, wife, husband, aunt, uncle, king, queen, friend,
  student, pupil, teacher, professor, doctor, nurse, lawyer, farmer, worker, employee, manager,
  director, customer, client, guest, artist, author, writer, singer, dancer, actor, actress, player,
  driver, pilot, soldier, chef, scientist, engineer, politician, president, citizen, tourist,
  passenger]
male_words: [man, boy, gentleman, guy, father, son, brother, husband, uncle, king, adam, alan,
  albert, andrew, anthony, ben, bill, bob, brian, carl, charles, dan, daniel, david, edward, eric,
  frank, fred, george, harry, henry, jack, james, jim, joe, john, joseph, kevin, mark, matthew,
  michael, mike, paul, peter, richard, robert, steve, thomas, tim, tom, william]
female_words: [woman, girl, lady, mother, daughter, sister, wife, aunt, queen, actress, alice, amy,
  ann, anna, anne, barbara, betty, carol, catherine, claire, elizabeth, emily, emma, eve, helen,
  jane, jennifer, jessica, jill, julia, karen, kate, laura, linda, lisa, lucy, maria, mary, nancy,
  olivia, rachel, sally, sara, sarah, sophie, sue, susan]

# Triples. A clause with one of these adverbs is unasserted.
nonveridical_adverbs: [maybe, perhaps, possibly, probably, allegedly, supposedly, reportedly,
  apparently, seemingly, presumably, purportedly, ostensibly, conceivably, potentially, hopefully,
  ideally, theoretically, hypothetically, likely, almost, nearly, hardly, scarcely, rarely, seldom]
# These share the object of a verb that directly follows "and".
transitive_verbs: [wash, buy, sell, make, build, design, develop, create, produce, find, catch,
  take, use, own, love, peel, chop, cut, clean, open, write, read, sign, arrest, kill, collect,
  review]
