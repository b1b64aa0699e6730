"""The built-in English model's lemmas, on model-labelled sentences.

The tagger's errors count, so each category may have a few failures.
"""

import pytest

MAX_FAILURE_FRACTION = 0.1
MAX_CATEGORY_FAILURE_FRACTION = 0.25

CASES = {
    "comparative": [
        ("It was the hottest day.", {"hottest": "hot"}),
        ("She is the wisest judge.", {"wisest": "wise"}),
        ("It was the saddest song.", {"saddest": "sad"}),
        ("This road is muddier than that one.", {"muddier": "muddy"}),
        ("He picked the ripest peach.", {"ripest": "ripe"}),
        ("The second knife is thinner.", {"thinner": "thin"}),
        ("It was the fiercest storm in years.", {"fiercest": "fierce"}),
        ("She gave the bravest answer.", {"bravest": "brave"}),
        ("The north side is wetter and foggier.", {"wetter": "wet", "foggier": "foggy"}),
        ("That was the grimmest winter.", {"grimmest": "grim"}),
        ("He has the gentlest voice.", {"gentlest": "gentle"}),
    ],
    "contraction": [
        ("I shan't stay.", {"sha": "shall"}),
        ("Nora's got a bike.", {"'s": "have"}),
        ("He's taken my seat.", {"'s": "have"}),
        ("She's finished the report.", {"'s": "have"}),
        ("She's working on the report.", {"'s": "be"}),
        ("It's been raining all week.", {"'s": "have"}),
        ("The door's locked.", {"'s": "be"}),
        ("He's never seen the sea.", {"'s": "have"}),
        ("Tom's lost his keys again.", {"'s": "have"}),
        ("She\u2019s written three novels.", {"\u2019s": "have"}),
        ("It's made of wood.", {"'s": "be"}),
        ("Who's eaten my lunch?", {"'s": "have"}),
        ("They'd already left.", {"'d": "have"}),
        ("I'd like some tea.", {"'d": "would"}),
        ("We won't go and they can't come.", {"wo": "will", "ca": "can"}),
        ("We shan't be long.", {"sha": "shall"}),
        ("Let's go home.", {"'s": "we"}),
    ],
    "irregular_noun": [
        ("The lenses were dirty.", {"lenses": "lens"}),
        ("Two wolves chased the calves.", {"wolves": "wolf", "calves": "calf"}),
        ("These crises were predictable.", {"crises": "crisis"}),
        ("We tested three hypotheses.", {"hypotheses": "hypothesis"}),
        ("The matrices are sparse.", {"matrices": "matrix"}),
        ("The quizzes were easy.", {"quizzes": "quiz"}),
        ("The viruses spread fast.", {"viruses": "virus"}),
        ("The stimuli were weak.", {"stimuli": "stimulus"}),
        ("The geese followed the oxen.", {"geese": "goose", "oxen": "ox"}),
        ("The thieves took two loaves.", {"thieves": "thief", "loaves": "loaf"}),
        ("These fungi feed on larvae.", {"fungi": "fungus", "larvae": "larva"}),
        ("Both diagnoses were wrong.", {"diagnoses": "diagnosis"}),
        ("The graph has six vertices.", {"vertices": "vertex"}),
        ("The nuclei were stained.", {"nuclei": "nucleus"}),
        ("The walruses ignored the mice.", {"walruses": "walrus", "mice": "mouse"}),
        ("We compared two atlases.", {"atlases": "atlas"}),
        ("Such phenomena are rare.", {"phenomena": "phenomenon"}),
        ("The volcanoes are dormant.", {"volcanoes": "volcano"}),
    ],
    "irregular_verb": [
        ("She swam across the lake.", {"swam": "swim"}),
        ("He knelt and wept.", {"knelt": "kneel", "wept": "weep"}),
        ("She wove a basket.", {"wove": "weave"}),
        ("She clung to the rope.", {"clung": "cling"}),
        ("The dog has bitten him.", {"bitten": "bite"}),
        ("They fled the city.", {"fled": "flee"}),
        ("The ship sank in minutes.", {"sank": "sink"}),
        ("He crept upstairs and slid under the bed.", {"crept": "creep", "slid": "slide"}),
        ("The lake has frozen.", {"frozen": "freeze"}),
        ("She flung the door open.", {"flung": "fling"}),
        ("They strove for peace.", {"strove": "strive"}),
        ("A wasp stung me.", {"stung": "sting"}),
        ("He had forsaken his friends.", {"forsaken": "forsake"}),
        ("The sun shone all day.", {"shone": "shine"}),
        ("She swore an oath.", {"swore": "swear"}),
        ("They dug a trench.", {"dug": "dig"}),
    ],
    "malformed": [
        ("They sang.", {"sang": "sing"}),
        ("He forbade it.", {"forbade": "forbid"}),
        ("The patient denies chest pain.", {"denies": "deny"}),
        ("They ruled the colonies.", {"ruled": "rule", "colonies": "colony"}),
        ("The bell rang.", {"rang": "ring"}),
        ("She drank.", {"drank": "drink"}),
        ("He envies the pirates.", {"envies": "envy", "pirates": "pirate"}),
        ("They waded through the marshes.", {"waded": "wade", "marshes": "marsh"}),
        ("The tiger sprang.", {"sprang": "spring"}),
        ("It defies all theories.", {"defies": "defy", "theories": "theory"}),
    ],
    "regular_verb": [
        ("She is coding all day.", {"coding": "code"}),
        ("They panicked at once.", {"panicked": "panic"}),
        ("She stared at the wall.", {"stared": "stare"}),
        ("He wiped the table.", {"wiped": "wipe"}),
        ("The cat purred and meowed.", {"purred": "purr", "meowed": "meow"}),
        ("He mimicked her accent.", {"mimicked": "mimic"}),
        ("They are scraping the paint.", {"scraping": "scrape"}),
        ("She timed the race.", {"timed": "time"}),
        ("The snake hissed and the bees buzzed.", {"hissed": "hiss", "buzzed": "buzz"}),
        ("He was humming and tapping his foot.", {"humming": "hum", "tapping": "tap"}),
        ("She taped the box shut.", {"taped": "tape"}),
        ("We are tokenizing the text.", {"tokenizing": "tokenize"}),
        ("She retweeted the post.", {"retweeted": "retweet"}),
        ("He is tying his shoes.", {"tying": "tie"}),
    ],
    "upper_case": [
        (
            "THE CHILDREN WERE PLAYING OUTSIDE.",
            {"CHILDREN": "child", "WERE": "be", "PLAYING": "play"},
        ),
        ("SHE BOUGHT THREE TICKETS.", {"BOUGHT": "buy", "TICKETS": "ticket"}),
        ("Penguins eat fish.", {"Penguins": "penguin"}),
        ("HE CAUGHT THE LAST TRAIN.", {"CAUGHT": "catch"}),
        ("SHE WROTE TWO LETTERS.", {"WROTE": "write"}),
        ("THE WOLVES ATE THE BERRIES.", {"WOLVES": "wolf", "ATE": "eat", "BERRIES": "berry"}),
        ("WE FOUND THE MISSING KEYS.", {"FOUND": "find", "KEYS": "key"}),
        ("HE TAUGHT US THE RULES.", {"TAUGHT": "teach", "RULES": "rule"}),
        ("THEY SOLD THEIR HOUSES.", {"SOLD": "sell", "HOUSES": "house"}),
        ("SHE DROVE TWO TRUCKS.", {"DROVE": "drive", "TRUCKS": "truck"}),
        ("Otters hold hands.", {"Otters": "otter"}),
        ("Volcanoes erupt without warning.", {"Volcanoes": "volcano"}),
        ("Giraffes have long necks.", {"Giraffes": "giraffe"}),
    ],
}


def find_failures(english, cases):
    failures = []
    for text, expected in cases:
        lemmas = {word.form: word.lemma for sentence in english(text) for word in sentence}
        if not expected.items() <= lemmas.items():
            failures.append((text, lemmas))
    return failures


@pytest.mark.parametrize("category", CASES)
def test_lemmas_by_category(english, category):
    failures = find_failures(english, CASES[category])
    assert len(failures) <= MAX_CATEGORY_FAILURE_FRACTION * len(CASES[category]), failures


def test_lemmas_overall(english):
    cases = [case for category_cases in CASES.values() for case in category_cases]
    failures = find_failures(english, cases)
    assert len(failures) <= MAX_FAILURE_FRACTION * len(cases), failures


def test_literal_lemmas_and_scripts_have_no_email_address(english):
    rules = english.model.metadata.lemmatizer_rules
    strings = [*rules.lookup_lemmas.split("\n"), *("".join(script) for script in rules.scripts)]
    assert [string for string in strings if "@" in string[1:]] == []
