"""The built-in model's words and sentences on model-written, model-labelled cases."""

import pytest

# A bar marks a word boundary without a space.
WORD_CASES = {
    "abbreviation_period": [
        "Ask Prof. Okafor about it|.",
        "Sgt. Pike and Capt. Lowe arrived|.",
        "Moreno et al. found no effect|.",
        "The case is Hart v. Lund again|.",
        "Call Lt. Col. Reyes now|.",
        "Rev. Adams and Gov. Diaz spoke|.",
        "It costs approx. 40 dollars|.",
        "Dr. Wu lives on Elm Ave. near us|.",
        "See Eq. 4 and Fig. 2|.",
        "Brown vs. Board was cited|.",
        "The Dept. of Health agreed|.",
    ],
    "abbreviation_possessive": [
        "Acme Inc.|'s profits fell|.",
        "Ito et al.|'s method works|.",
        "Globex Corp.|'s shares rose|.",
        "The U.S.|'s position is clear|.",
        "King Jr.|’s speech was long|.",
        "Initech Ltd.|'s staff left|.",
    ],
    "alphanumeric_name": [
        "CHEK2 was analyzed|.",
        "It runs on x86 and uses Log4j|.",
        "BRCA1 and TP53 were sequenced|.",
        "It needs python3 and an A100|.",
        "The H1N1 virus spread|.",
        "We moved it to S3 and EC2|.",
        "They use Neo4j on arm64|.",
        "The p53 protein binds CD4|.",
    ],
    "bare_domain_or_file_name": [
        "We bought it from shop24.example.com last week|.",
        "Edit config.yaml and restart the server|.",
        "Run setup.py before the tests|.",
        "Open notes.txt and main.rs first|.",
        "It is hosted at docs.example.io now|.",
        "Check pyproject.toml for the version|.",
        "Delete src/app/index.js|, then rebuild|.",
        "I found it on bbc.co.uk yesterday|.",
        "Load scene.gltf into the viewer|.",
    ],
    "currency": [
        "Lunch was ₩|9000 today|.",
        "The tea was ₫|15000 there|.",
        "The fare was ₹|250 each|.",
        "It cost ₦|5000 or ฿|120|.",
        "She paid ₽|900 and €|12.50|.",
        "Rent is ₪|4000 now|.",
    ],
    "dash_or_range": [
        "The plan|—|a bold one|—|failed|.",
        "The London|–|Paris train is fast|.",
        "She paused|—|then she laughed|.",
        "My sister|—|a nurse|—|works nights|.",
        "He left|—|nobody knew why|.",
        "Read pages 10|–|25 tonight|.",
        "The Bose|–|Einstein model holds|.",
        "Wait|…|it moved|.",
        "The answer|―|if any|―|is no|.",
    ],
    "date": [
        "It shipped on 1/2/2030|.",
        "We met on 3/4/2021|.",
        "It is due 12/31/99 at noon|.",
        "The deadline is 7/15/2028|.",
    ],
    "hyphen": [
        "It is a no|-|charge license|.",
        "It is a no|-|frills hotel|.",
        "We bought a low|-|cost ticket|.",
        "She is a well|-|known author|.",
        "It was a one|-|off payment|.",
        "Send an e-mail to the non-profit|.",
    ],
    "number_with_unit": [
        "The bag weighs 12|kg and costs little|.",
        "Add 50|g of butter|.",
        "You need 250|g of sugar|.",
        "Take 200|mg twice daily|.",
        "We ran 5|km today|.",
        "Pour 330|ml of milk|.",
        "The disk holds 512|GB of data|.",
        "Use 75|g of flour|.",
        "It was the 21st time in the 1990s|.",
    ],
    "slash": [
        "We use HTML5|/|CSS3 here|.",
        "Use the F1|/|F2 keys|.",
        "It supports IPv4|/|IPv6 traffic|.",
        "Choose A4|/|A5 paper|.",
        "Use the input|/|output ports|.",
        "It plays MP3|/|MP4 files|.",
    ],
    "url_punctuation": [
        "The link is <|https://example.org/x|>|.",
        "Use `|https://example.org/api|` as the base|.",
        "The source (|see <|https://example.org/src|>|) is open|.",
        "See <|https://example.com/a/b|>|, please|.",
        "Open `|http://localhost:8000/docs|` first|.",
        "Mail <|ann@example.org|>|.",
        "It is at [|https://example.net/q|]|.",
        "Go to “|www.example.org/faq|” now|.",
    ],
    "user_mention": [
        "Thanks @river_fox for the tip|.",
        "I agree with @dev_team on this|.",
        "Credit goes to @the_real_jo for this|.",
        "Ping @sam_k99 about it|.",
        "Thanks|, @JaneDoe|!",
        "It was found by @a_b_c and @xyz|.",
    ],
}
# A bar marks a sentence end.
SENTENCE_CASES = {
    "boundary_after_abbreviation": [
        "She moved to the U.S.| Her brother stayed in Peru.",
        "She finished her Ph.D.| Then she moved abroad.",
        "I took vitamin C.| It did not help.",
        "He was born in the U.K.| His wife is Irish.",
        "They live on Oak St.| The house is blue.",
        "We flew to Washington, D.C.| The weather was fine.",
        "He works for Acme Inc.| They pay well.",
        "The shop opens at 9 a.m.| We will be early.",
        "They chose plan B.| It worked.",
        "Bring pens, paper, etc.| There will be a test.",
        "She has an M.A.| He has none.",
    ],
    "citation_marker_boundary": [
        "The town was founded in 1820.[3]| It grew fast.",
        "She won the prize twice.[1]| Her rival never did.",
        "The species is rare.[22]| Few adults survive.",
        "The bridge fell in 1940.[12][13]| Engineers studied it.",
        'He called it "a disaster."[4]| Nobody disagreed.',
        "It is the largest lake.[citation needed]| Many birds nest there.",
        "Sales doubled.[7]| In 2001 they fell.",
    ],
    "line_break": [
        "Fed raises rates|\nThe bank acted on Monday.",
        "Steps:|\n1. Download the file|\n2. Open the terminal",
        "The board met on Monday and asked\nMary Holt to lead the review of the\nLondon office.",
        "Introduction|\nCats are small animals that hunt at night.",
        "Storm closes schools across the whole region|\nThe council met today.",
        "Shopping list:|\n- milk|\n- two eggs|\n- bread",
        "Things to do before the trip|\n1) book a room|\n2) pack",
        "She sent the final draft of the report to\nPeter Lang, who read it on the train to\n"
        "Berlin that night.",
        "# Setup|\nInstall the package first.",
        "Results|\nWe found no effect.",
    ],
    "list": [
        "a. Read the text.| b. Answer the questions.",
        "10. Close the valve.| 11. Drain the tank.",
        "* The build is faster.|\n* The logs are shorter.",
        "1. Boil the water.| 2. Add the pasta.",
        "a) Sign the form.| b) Post it today.",
        "• Prices fell.|\n• Sales rose.",
        "i. Open the box.| ii. Remove the foam.",
        "c. Check the seal.| d. Replace the lid.",
    ],
    "lower_case_boundary": [
        "i called mrs. ortiz and prof. kim.",
        "see fig. 2 for details.",
        "we met gen. ross and sen. hale.",
        "i saw dr. patel and mr. jones today.",
        "it is in vol. 3 on p. 12 of the book.",
        "ask sgt. miller or lt. chen about it.",
    ],
    "quotation": [
        '"Why me?" Tom asked.',
        "“Where is it?” I asked.",
        "“Get down!” Sam screamed.",
        '"Who is there?" Anna whispered.',
        "“Stop!” Mr. Brown shouted.",
        '"Are you sure?" she asked.',
        "“Run!” Ben yelled.| They ran.",
        '"Is it over?"| The room was silent.',
        "‘What now?’ Mary Lee demanded.",
    ],
    "split_after_abbreviation": [
        "Moreno et al. (2031) found no effect.",
        "Some cities, e.g. Lisbon and Porto, grew fast.",
        "The ruling in Hart v. Lund still stands.",
        "Turn to vol. 2, ch. 5 for the proof.",
        "The song (feat. Mara Quill) topped the chart.",
        "The letter came from Messrs. Holt and Vane.",
        "The talk was given by Assoc. Prof. Imani Cole.",
        "Chen et al. (2019) disagree.",
        "One city, i.e. Paris, was chosen.",
        "It was decided in Roe v. Wade in 1973.",
        "See No. 5 and pp. 10-12 for more.",
        "They climbed Mt. Fuji with Maj. Gen. Ito.",
        "The book by J. R. Hartley sold well.",
        "The U.S. Army arrived on Jan. 5 at noon.",
    ],
    "upper_case_boundary": [
        "MR. AND MRS. LEE HAVE ARRIVED.",
        "ACME INC. REPORTED A LOSS.",
        "SEND IT TO MS. RIVERA TODAY.",
        "DR. SMITH WILL SEE YOU NOW.",
        "GLOBEX CORP. ANNOUNCED A MERGER.",
        "CONTACT PROF. ADAMS BY FRIDAY.",
    ],
}


@pytest.mark.parametrize("category", WORD_CASES)
def test_words(english, category):
    for case in WORD_CASES[category]:
        document = english.split(case.replace("|", ""))
        forms = [word.form for sentence in document for word in sentence]
        assert forms == case.replace("|", " ").split()


@pytest.mark.parametrize("category", SENTENCE_CASES)
def test_sentences(english, category):
    for case in SENTENCE_CASES[category]:
        document = english.split(case.replace("|", ""))
        actual = [sentence.text.split() for sentence in document]
        assert actual == [sentence.split() for sentence in case.split("|")]
