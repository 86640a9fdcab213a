"""How many planted details masking finds, and how many words it masks in patients' own answers.

The sentences and the names were written by a language model. Addresses and numbers come from Faker's generators, and
phone numbers from the examples of phonenumbers.
"""

import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import phonenumbers
from data_sets import load, parser
from faker import Faker
from simulated_person import Person
from tables import print_table

from rubricator.core.privacy.lexicon import WORD, folded, name_lists
from rubricator.core.redaction.masking import masker_for

TUNING_SEED = 100
LOCALES = ("en_GB", "en_US", "en_IN", "en_AU", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "pl_PL", "pt_BR", "sv_SE")
FRAMES = (
    "Nobody got back to me. You can use {} if you need it.",
    "{} is what I gave at the desk, twice",
    "I left my details ({}) and heard nothing",
    "please update your records:{}.Thanks",
    "It was 14/03 when I sent {}, and 2 days later it was lost.",
    "Waited 40 minutes\n{}",
)
ABOUT_A_PERSON = (
    "{} was very patient with my mother.",
    "A big thank you to {} on reception",
    "I was told by {} that nothing could be done.",
    "My husband, {}, waited for six hours.",
    "Dr {} explained everything.",
    "Still no answer.\n{}",
)
NAMES = """Priya Raghunathan, Oluwaseun Adebayo, Siobhan Gallagher, Wojciech Kaczmarek, Mei Ling Tan, Gareth Pritchard,
Fatima Al-Sayed, Hamish MacLeod, Ngozi Okeke, Tomasz Wrona, Aoife Brennan, Kwame Asante, Rosa Delgado, Ingrid Solberg,
Hiroshi Nakamura, Nguyen Thi Hoa, Dimitrios Pappas, Yusuf Demirci, Chloe Whitaker, Keith Baxter, Maureen Cropper,
Grace Field, Mark Hope, Dawn Winter, Bill Cook, April Young, Jean-Luc Moreau, Lukas Brandstetter, Giulia Ferraro,
Thandiwe Dlamini, Sandeep Kaur, Abdullahi Warsame, Megan O'Rourke, Declan McAteer, Bev Tunnicliffe, Raj Mistry,
Ewa Sikora, Joao Carvalho, Anneke de Wit, Tyrone Beckford"""
FORMS = {
    "Full name": lambda name: name,
    "First name alone": lambda name: name.split()[0],
    "Surname alone": lambda name: name.split()[-1],
    "Full name in lower case": str.lower,
    "Full name in capitals": str.upper,
}


def planted_details(seed, each):
    chance = random.Random(seed)
    for locale in LOCALES:
        (fake := Faker(locale)).seed_instance(seed)
        for _ in range(each):
            card, iban = fake.credit_card_number(), fake.iban()
            yield "E-mail addresses", chance.choice([fake.email, fake.company_email, fake.free_email])()
            yield (
                "Web addresses",
                chance.choice([fake.url(), fake.uri(), fake.domain_name(), f"www.{fake.domain_name()}"]),
            )
            yield "Phone numbers", fake.phone_number()
            yield "Card numbers", grouped(card, chance.choice(["", " ", "-"]))
            yield "Account numbers", chance.choice([iban, grouped(iban, " "), fake.bban()])
            yield "National ids", fake.ssn()
            yield "Street addresses", fake.street_address().splitlines()[-1]
    for region in chance.sample(sorted(phonenumbers.SUPPORTED_REGIONS), 10 * each):
        if number := phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE):
            yield "Phone numbers", phonenumbers.format_number(number, chance.randrange(3))


def grouped(written, gap):
    return gap.join(written[start : start + 4] for start in range(0, len(written), 4))


def is_found(masker, frame, detail):
    """Only if none of its letters and digits is left."""
    start, text = frame.index("{}"), frame.format(detail)
    covered = {place for first, end, _ in masker.details(text) for place in range(first, end)}
    return all(place in covered for place in range(start, start + len(detail)) if text[place].isalnum())


def main():
    flags = parser(__doc__)
    flags.add_argument("--set", default="nhs-themes")
    flags.add_argument(
        "--seed", type=int, default=0, help=f"{TUNING_SEED} served to write the rules, on the training texts"
    )
    flags.add_argument("--each", type=int, default=20, help="details of each kind and country")
    flags.add_argument("--show", action="store_true", help="list what was missed, and what was masked in the set")
    arguments = flags.parse_args()
    data_set, chance = load(arguments.data, arguments.set), random.Random(arguments.seed)
    with (
        tempfile.TemporaryDirectory() as scratch,
        data_set.new_project(Path(scratch) / "project", arguments) as project,
    ):
        Person(project, None, 0).bring_in([(each.text, each.yes, {}) for each in (*data_set.pool, *data_set.test)])
        masker = masker_for(project)
    cases = [(kind, chance.choice(FRAMES), each) for kind, each in planted_details(arguments.seed, arguments.each)]
    names = [" ".join(each.split()) for each in NAMES.split(",")]
    cases += [(form, frame, made(name)) for form, made in FORMS.items() for name in names for frame in ABOUT_A_PERSON]
    outcomes = defaultdict(list)
    for kind, frame, detail in cases:
        outcomes[kind].append(found := is_found(masker, frame, detail))
        if arguments.show and not found:
            print(kind, repr(masker.mask(frame.format(detail))), detail, sep=" | ")
    print_table(
        ["Kind", "Planted", "Masked whole"],
        [[kind, len(each), f"{sum(each) / len(each):.1%}"] for kind, each in outcomes.items()],
    )
    parts, lists = {folded(word) for name in names for word in WORD.findall(name)}, name_lists()
    print(f"{len(parts & (lists.first | lists.last)) / len(parts):.0%} of the planted names' words are on the lists.")
    texts = sorted({each.text for each in (data_set.pool if arguments.seed == TUNING_SEED else data_set.test)})
    masked = Counter(
        word for text in texts for start, end, _ in masker.details(text) for word in text[start:end].split()
    )
    words = sum(len(text.split()) for text in texts)
    print(f"In {len(texts):,} different texts of {arguments.set}, {masked.total():,} of {words:,} words are masked.")
    if arguments.show:
        print(masked)


if __name__ == "__main__":
    main()
