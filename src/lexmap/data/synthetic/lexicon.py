"""The words of the synthetic corpus. German synonyms are listed from the likeliest down."""

from lexmap.data.synthetic.words import Topic, noun, verb, word

OLD = word("old", "alt")
NEW = word("new", "neu")
SMALL = word("small", "klein")
BIG = word("big", "groß")
RED = word("red", "rot")
BLUE = word("blue", "blau")
BLACK = word("black", "schwarz")
YOUNG = word("young", "jung")
HUNGRY = word("hungry", "hungrig")
BEAUTIFUL = word("beautiful", "schön", "hübsch")
EXPENSIVE = word("expensive", "teur")

PEOPLE = Topic(
    (
        noun("man/men", "der Mann Männer"),
        noun("woman/women", "die Frau Frauen"),
        noun("child/children", "das Kind Kinder"),
        noun("girl", "das Mädchen Mädchen"),
        noun("boy", "der Junge Jungen Jungen", "der Bub Buben Buben"),
        noun("doctor", "der Arzt Ärzte", "die Ärztin Ärztinnen", "der Doktor Doktoren"),
        noun("teacher", "die Lehrerin Lehrerinnen", "der Lehrer Lehrer"),
        noun("student", "der Student Studenten Studenten", "die Studentin Studentinnen"),
        noun("neighbour", "der Nachbar Nachbarn Nachbarn", "die Nachbarin Nachbarinnen"),
        noun("farmer", "der Bauer Bauern Bauern", "der Landwirt Landwirte"),
        noun("butcher", "der Metzger Metzger", "der Fleischer Fleischer"),
        noun("carpenter", "der Tischler Tischler", "der Schreiner Schreiner"),
        noun("boss/bosses", "der Chef Chefs", "die Chefin Chefinnen"),
        noun("guest", "der Gast Gäste", "der Besucher Besucher"),
        noun("writer", "die Autorin Autorinnen", "der Schriftsteller Schriftsteller"),
        noun("bus driver", "der Busfahrer Busfahrer", "die Busfahrerin Busfahrerinnen"),
        noun("mail carrier", "der Briefträger Briefträger", "der Postbote Postboten Postboten"),
    ),
    (HUNGRY, word("tired", "müd"), word("friendly", "freundlich", "nett"), word("clever", "klug")),
)
ANIMALS = Topic(
    (
        noun("dog", "der Hund Hunde"),
        noun("cat", "die Katze Katzen", "der Kater Kater"),
        noun("horse", "das Pferd Pferde", "der Gaul Gäule"),
        noun("goat", "die Ziege Ziegen", "die Geiß Geißen"),
        noun("chicken", "das Huhn Hühner", "die Henne Hennen"),
        noun("guinea pig", "das Meerschweinchen Meerschweinchen"),
    ),
    (SMALL, OLD, YOUNG, BLACK, HUNGRY),
)
FOOD = Topic(
    (
        noun("apple", "der Apfel Äpfel"),
        noun("orange", "die Orange Orangen", "die Apfelsine Apfelsinen"),
        noun("carrot", "die Karotte Karotten", "die Möhre Möhren"),
        noun("potato/potatoes", "die Kartoffel Kartoffeln", "der Erdapfel Erdäpfel"),
        noun("apricot", "die Aprikose Aprikosen", "die Marille Marillen"),
        noun("biscuit", "der Keks Kekse", "das Plätzchen Plätzchen"),
        noun("cake", "der Kuchen Kuchen", "die Torte Torten"),
        noun("apple cake", "der Apfelkuchen Apfelkuchen", "die Apfeltorte Apfeltorten"),
        noun("bread roll", "das Brötchen Brötchen", "die Semmel Semmeln", "der Wecken Wecken"),
    ),
    (SMALL, BIG, word("fresh", "frisch"), word("tasty", "lecker")),
)
TEXTS = Topic(
    (
        noun("book", "das Buch Bücher"),
        noun("letter", "der Brief Briefe", "das Schreiben Schreiben"),
        noun("story/stories", "die Geschichte Geschichten", "die Erzählung Erzählungen"),
        noun("message", "die Nachricht Nachrichten", "die Mitteilung Mitteilungen"),
        noun("report", "der Bericht Berichte", "die Reportage Reportagen"),
        noun("love letter", "der Liebesbrief Liebesbriefe"),
        noun("travel guide", "der Reiseführer Reiseführer", "das Reisebuch Reisebücher"),
    ),
    (NEW, word("long", "lang"), word("short", "kurz"), word("funny", "lustig", "witzig")),
)
VEHICLES = Topic(
    (
        noun("car", "das Auto Autos", "der Wagen Wagen"),
        noun("bicycle", "das Fahrrad Fahrräder", "das Rad Räder"),
        noun("boat", "das Boot Boote", "der Kahn Kähne"),
        noun("truck", "der Lastwagen Lastwagen", "der Laster Laster", "der Lkw Lkws"),
        noun("tractor", "der Traktor Traktoren", "der Trecker Trecker"),
        noun("sports car", "der Sportwagen Sportwagen"),
    ),
    (OLD, NEW, RED, BLUE, EXPENSIVE),
)
THINGS = Topic(
    (
        noun("lamp", "die Lampe Lampen", "die Leuchte Leuchten"),
        noun("sofa", "das Sofa Sofas", "die Couch Couches"),
        noun("computer", "der Computer Computer", "der Rechner Rechner"),
        noun("camera", "die Kamera Kameras", "der Fotoapparat Fotoapparate"),
        noun("mobile phone", "das Handy Handys", "das Mobiltelefon Mobiltelefone"),
        noun("coffee machine", "die Kaffeemaschine Kaffeemaschinen"),
        noun("kitchen table", "der Küchentisch Küchentische"),
    ),
    (OLD, NEW, SMALL, BLACK, EXPENSIVE),
)
CLOTHES = Topic(
    (
        noun("coat", "der Mantel Mäntel"),
        noun("sweater", "der Pullover Pullover", "der Pulli Pullis"),
        noun("jacket", "die Jacke Jacken", "das Sakko Sakkos"),
        noun("shirt", "das Hemd Hemden", "das Oberhemd Oberhemden"),
        noun("summer dress/summer dresses", "das Sommerkleid Sommerkleider"),
    ),
    (NEW, RED, BLUE, BLACK, BEAUTIFUL),
)
CONTAINERS = Topic(
    (
        noun("box/boxes", "die Kiste Kisten", "die Schachtel Schachteln", "der Karton Kartons"),
        noun("bag", "die Tasche Taschen", "der Beutel Beutel"),
        noun("parcel", "das Paket Pakete", "das Päckchen Päckchen"),
        noun("suitcase", "der Koffer Koffer"),
        noun("tool box/tool boxes", "der Werkzeugkasten Werkzeugkästen"),
    ),
    (SMALL, BIG, word("heavy", "schwer"), word("empty", "leer")),
)
# Each place has its English preposition, and a German one that takes the dative.
PLACES = (
    ("in", "in", noun("garden", "der Garten Gärten")),
    ("in", "in", noun("yard", "der Hof Höfe", "der Innenhof Innenhöfe")),
    ("in", "in", noun("village", "das Dorf Dörfer", "der Ort Orte")),
    ("in", "in", noun("city centre", "die Innenstadt Innenstädte", "das Zentrum Zentren")),
    ("at", "auf", noun("market", "der Markt Märkte", "der Marktplatz Marktplätze")),
    ("at", "an", noun("train station", "der Bahnhof Bahnhöfe")),
    ("behind", "hinter", noun("barn", "die Scheune Scheunen", "der Stadel Stadel")),
    ("outside", "vor", noun("shop", "der Laden Läden", "das Geschäft Geschäfte")),
    ("outside", "vor", noun("hospital", "das Krankenhaus Krankenhäuser", "die Klinik Kliniken")),
)

VERBS = (
    verb("buy buys bought", "kaufen kauft gekauft", FOOD, VEHICLES, THINGS, CLOTHES),
    verb("sell sells sold", "verkaufen verkauft verkauft", VEHICLES, THINGS, ANIMALS),
    verb("find finds found", "finden findet gefunden", TEXTS, CONTAINERS, ANIMALS),
    verb("see sees saw", "sehen sieht gesehen", PEOPLE, ANIMALS, VEHICLES),
    verb("meet meets met", "treffen trifft getroffen", PEOPLE),
    verb("feed feeds fed", "füttern füttert gefüttert", ANIMALS),
    verb("eat eats ate", "essen isst gegessen", FOOD),
    verb("read reads read", "lesen liest gelesen", TEXTS),
    verb("write writes wrote", "schreiben schreibt geschrieben", TEXTS),
    verb("wash washes washed", "waschen wäscht gewaschen", VEHICLES, CLOTHES),
    verb("repair repairs repaired", "reparieren repariert repariert", VEHICLES, THINGS),
    verb("call calls called", "an|rufen ruft angerufen", PEOPLE),
    verb("invite invites invited", "ein|laden lädt eingeladen", PEOPLE),
    verb("open opens opened", "auf|machen macht aufgemacht", CONTAINERS),
    verb("collect collects collected", "ab|holen holt abgeholt", CONTAINERS, THINGS),
    verb("give gives gave", "geben gibt gegeben", FOOD, CONTAINERS, has_recipient=True),
    verb("show shows showed", "zeigen zeigt gezeigt", TEXTS, THINGS, has_recipient=True),
)

# English and then German, each in the singular and the plural.
MODALS = (
    ("must", "must", "muss", "müssen"),
    ("can", "can", "kann", "können"),
    ("wants to", "want to", "will", "wollen"),
)
VERBS_OF_SAYING = (
    ("says that", "say that", "sagt, dass", "sagen, dass"),
    ("knows that", "know that", "weiß, dass", "wissen, dass"),
    ("laughs because", "laugh because", "lacht, weil", "lachen, weil"),
)

# These stand before the English verb and before the German object.
FREQUENCIES = (
    word("often", "oft", "häufig"),
    word("sometimes", "manchmal", "gelegentlich", "ab und zu"),
    word("rarely", "selten", "fast nie"),
)
# These open a sentence.
PRESENT_TIMES = (
    word("Today", "Heute"),
    word("Now", "Jetzt", "Nun"),
    word("On Saturday", "Am Samstag", "Am Sonnabend"),
    word("In the evening", "Am Abend", "Abends"),
    word("Perhaps", "Vielleicht", "Möglicherweise"),
)
PAST_TIMES = (
    word("Yesterday", "Gestern"),
    word("Recently", "Neulich", "Kürzlich", "Vor Kurzem"),
    word("Last week", "Letzte Woche", "Vorige Woche"),
)

TOPICS = (PEOPLE, ANIMALS, FOOD, TEXTS, VEHICLES, THINGS, CLOTHES, CONTAINERS)
