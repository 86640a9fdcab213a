import pytest

from rubricator.core.formats.source import Source

ANSWERS = {
    "pl": ("cp1250", "Przesyłka dotarła uszkodzona|Dziękuję za szybką pomoc|Nie mogę się zalogować"),
    "pl-iso": ("iso8859-2", "Przesyłka dotarła późno w środę|Dziękuję za szybką pomoc|Proszę o zwrot pieniędzy"),
    "cs": ("cp1250", "Zásilka dorazila poškozená|Děkuji za rychlou pomoc|Ceny jsou příliš vysoké"),
    "hu": ("cp1250", "Köszönöm a gyors segítséget|Az árak erősen túlzóak|Az étel kihűlt"),
    "tr": ("cp1254", "Hızlı yardım için teşekkürler|Her şey yolunda|Otobüs yarım saat geç kaldı"),
    "lt": ("cp1257", "Siunta atėjo pažeista|Ačiū už greitą pagalbą|Prašau grąžinti pinigus"),
    "lv": ("cp1257", "Sūtījums pienāca bojāts|Cenas ir pārāk augstas|Lūdzu atmaksāt naudu"),
    "fr": ("cp1252", "Le colis est arrivé abîmé|Tout va très bien|Je n’arrive pas à me connecter"),
    "es": ("cp1252", "El paquete llegó dañado|¿Por qué es tan caro?|Todo bien este año"),
    "da": ("cp1252", "Personalet var søde|Tak for hjælpen|Maden var dårlig"),
    "is": ("cp1252", "Þjónustan var góð|Verðið er of hátt|Það vantar bekki"),
    "ru": ("cp1251", "Посылка пришла поздно|Спасибо за быструю помощь|Цены слишком высокие"),
}


@pytest.mark.parametrize("language", ANSWERS)
@pytest.mark.parametrize("english_rows", [0, 600])
def test_answers_are_read_in_their_code_page(read, tmp_path, language, english_rows):
    encoding, answers = ANSWERS[language]
    texts = ["Nothing to add this time"] * english_rows + answers.split("|")
    rows = "".join(f"2026-03-01,Very satisfied,{text}\n" for text in texts)
    assert [text for _, text, _ in read("a.csv", f"StartDate,Rating,text\n{rows}".encode(encoding))] == texts
    assert "If letters look wrong" in Source(tmp_path / "a.csv").guesses[0]


@pytest.mark.parametrize("few", ["Muñoz", "Søren|Åberg|Niccolò|Þóra|João", "It cost £5|Only ¾ full|A flat of 40 m³"])
def test_a_few_western_accents_stay_western(read, few):
    texts = ["The gate by the pond sticks", "Nobody answered the bell", *few.split("|")]
    assert [text for _, text, _ in read("a.csv", "\n".join(["text", *texts]).encode("cp1252"))] == texts
