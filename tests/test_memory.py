"""--memory against the peak resident size of the real process."""

import random
import re
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import BINARY, Shop

MIB = 1 << 20
LETTERS = str.maketrans("0123456789", "bcdfghklmn")
# A process starts with the peak of the one that it was forked from, so a small one stands between.
MEASURE = """import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss << (0 if sys.platform == "darwin" else 10))
sys.exit(code)"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A simulated log with a long tail of words."""
    shop, rng = Shop(tmp_path_factory.mktemp("memory")), random.Random(1)

    def word():
        return f"{int(200_000 ** rng.random()):04}".translate(LETTERS)

    def row(number):
        query = f"{word()} {word()}" if number % 3 == 0 else word()
        return f"u{number // 3},{query},{query.replace(' ', '-')},{query} {word()} {word()}"

    shop.write("tail.csv", ["user,query,doc,title", *map(row, range(24_000))])
    return shop


def train(shop, flags):
    """The exit code, the peak in bytes, and the messages."""
    command = [sys.executable, "-S", "-c", MEASURE, BINARY, "train", "-o", "m.s2v", "--threads", "2", *flags.split()]
    done = subprocess.run(command, cwd=shop.folder, capture_output=True, encoding="utf-8")
    return done.returncode, int(done.stdout), done.stderr


@pytest.mark.parametrize(
    ("model", "dim", "limit"),
    [("s2v", 1024, 192), ("s2v+", 1024, 256), ("query2vec", 2048, 256), ("cbow", 2048, 256), ("plsa", 2048, 256)],
)
def test_the_rarest_items_lose_their_vectors_and_are_counted(shop, model, dim, limit):
    flags = f"tail.csv --model {model} --dim {dim} --epochs 1 --session-cosine off"
    code, peak, said = train(shop, f"{flags} --memory {limit}MiB")
    assert code == 0 and peak <= limit * MIB, (peak / MIB, said)
    info = shop.json("info m.s2v")
    assert info["cut_to_fit"] and info["min_count"] > 1 and "(to fit --memory)" in said
    assert all(f"{count:,} " in said for count in info["too_rare"].values() if count)
    assert sum(info["too_rare"].values()) > 5000


def test_the_default_model_fits_and_a_rare_word_is_still_found(shop):
    shop.write("words.csv", ["doc,title", *(f"D{n},common {str(n).translate(LETTERS)}" for n in range(10_000, 80_000))])
    code, peak, said = train(shop, "--catalog words.csv --dim 512 --epochs 1 --memory 256MiB")
    assert code == 0 and peak <= 256 * MIB and "(to fit --memory)" in said, (peak / MIB, said)
    assert shop.json(f"search m.s2v {'15000'.translate(LETTERS)}")["results"][0]["key"] == "D15000"


def test_many_impressions_fit(shop):
    rows = (f"u{n // 10},q{n // 10 % 3000},d{n * 7 % 9001},{n % 10 + 1},{int(n % 13 == 0)}" for n in range(600_000))
    shop.write("pages.csv", ["user,query,doc,rank,clicked", *rows])
    code, peak, said = train(shop, "pages.csv --dim 16 --epochs 1 --memory 320MiB")
    assert code == 0 and peak <= 320 * MIB, (peak / MIB, said)


def test_a_log_of_ten_times_the_memory_spills(shop):
    rows = "".join(f"u{n},query {n % 50},D{n % 70},{'title ' * 160}\n" for n in range(1000))
    with open(shop.folder / "long.csv", "w") as log:
        log.write("user,query,doc,title\n")
        for part in range(1060):
            log.write(rows.replace("\nu", f"\nu{part}-"))
    assert (shop.folder / "long.csv").stat().st_size > 10 * 96 * MIB
    code, peak, said = train(shop, "long.csv --model s2v --dim 16 --epochs 1 --session-cosine off --memory 96MiB")
    (shop.folder / "long.csv").unlink()
    assert code == 0 and peak <= 96 * MIB and "1,060,000 rows read" in said, (peak / MIB, said)


@pytest.mark.parametrize("limit", [16, 70, 80, 100])
def test_what_cannot_fit_is_refused_before_training_with_an_estimate_that_does(shop, limit):
    (shop.folder / "m.s2v").unlink(missing_ok=True)
    code, peak, said = train(shop, f"tail.csv --epochs 1 --dim 64 --memory {limit}MiB")
    assert code == 1 and "Epoch" not in said and peak <= max(limit, 32) * MIB, (peak / MIB, said)
    assert not (shop.folder / "m.s2v").exists()
    estimate = re.search(r"needs about ([\d.]+) (\w+) of memory", said)
    assert train(shop, f"tail.csv --epochs 1 --dim 64 --memory {estimate[1]}{estimate[2]}")[0] == 0


def test_a_size_needs_its_unit(shop):
    code, _, said = train(shop, "tail.csv --memory 8")
    assert code == 2 and "8GiB" in said


@pytest.mark.parametrize("spell", [str, lambda n: f"{n * 7919:09}".translate(LETTERS)], ids=["numbers", "words"])
def test_a_long_title_costs_little_and_its_last_word_is_found(shop, spell):
    def peak_with(title):
        shop.write("one.csv", ["doc,title", *(f"D{n},common {spell(n)}" for n in range(50)), f"LONG,{title}"])
        code, peak, said = train(shop, "--catalog one.csv --epochs 1")
        assert code == 0, said
        return peak

    words = [spell(n) for n in range(100_000, 125_000)]
    usual = peak_with("short")
    assert peak_with(" ".join(words)) < usual + 35 * MIB
    assert shop.json(f"search m.s2v {words[-1]}")["results"][0]["key"] == "LONG"
    shop.write("more.csv", ["doc,title", "NEW,common novelty"])
    shop.run("update m.s2v -o m.s2v --catalog more.csv")
    assert shop.json(f"search m.s2v {words[-1]}")["results"][0]["key"] == "LONG"


def write_workbook(path, strings, cells='<c t="s"><v>2</v></c>'):
    """A log of one search, whose shared strings go on with `strings`."""
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def link(to, target):
        return f'<Relationships><Relationship Id="r1" Type="{kind}/{to}" Target="{target}"/></Relationships>'

    shared = "".join(f"<si><t>{text}</t></si>" for text in ["query", "doc", "hat", *strings])
    rows = f'<row r="1"><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row><row r="2">{cells}</row>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=6) as book:
        book.writestr("_rels/.rels", link("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml"))
        sheets = '<sheets><sheet name="log" sheetId="1" r:id="r1"/></sheets>'
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{kind}">{sheets}</workbook>')
        book.writestr("xl/sharedStrings.xml", f"<sst>{shared}</sst>")
        book.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")


def assert_refused(shop, name, cause):
    code, peak, said = train(shop, f"{name} --memory 128MiB")
    assert code == 1 and peak <= 64 * MIB and name in said and cause in said, (peak / MIB, said)


def test_a_workbook_is_held_to_its_limits(shop):
    path = shop.folder / "log.xlsx"
    write_workbook(path, map(str, range(400_000)))
    assert_refused(shop, path.name, "raise --memory")
    assert "hat" in shop.run("sessions log.xlsx")
    write_workbook(path, ["x" * MIB] * 70)
    assert_refused(shop, path.name, "200 times its size")
    write_workbook(path, ["x" * 5 * MIB])
    assert_refused(shop, path.name, "a cell is longer than the limit of 4 MiB")
    write_workbook(path, ["x" * MIB], '<c t="s"><v>3</v></c>' * 1000)
    assert_refused(shop, path.name, "the row is longer than the limit of 4 MiB")
    for size in (5 * MIB, 60 * MIB):
        write_workbook(path, [], f'<c t="inlineStr"><is><t>{"x" * size}</t></is></c>')
        assert_refused(shop, path.name, "is longer than the limit of 4 MiB")
    for piece in ("<r><t>{}</t></r>", "<r><t><![CDATA[<c>{}</c>]]></t></r>"):
        write_workbook(path, [], f'<c t="inlineStr"><is>{piece.format("x" * 1000) * 60_000}</is></c>')
        assert_refused(shop, path.name, "a cell is longer than the limit of 4 MiB")
    write_workbook(path, [], "<a>" * (20 * MIB))
    assert_refused(shop, path.name, "nested deeper than the limit")


@pytest.mark.parametrize("use_dictionary", [False, True])
def test_parquet_pages_that_would_not_fit_are_refused(shop, use_dictionary):
    table = pa.table({"query": ["hat"] * 1000, "note": [f"{n:030000}" for n in range(1000)]})
    pq.write_table(table, shop.folder / "log.parquet", use_dictionary=use_dictionary, data_page_size=64 * MIB)
    assert_refused(shop, "log.parquet", "raise --memory")
    assert "hat" in shop.run("sessions log.parquet")


def test_parquet_rows_that_share_a_long_value_are_not_all_held(shop):
    notes = pa.DictionaryArray.from_arrays([0] * 600, ["x" * MIB])
    table = pa.table({"user": range(600), "query": ["wool hat"] * 600, "doc": ["H1"] * 600, "note": notes})
    pq.write_table(table, shop.folder / "log.parquet")
    code, peak, said = train(shop, "log.parquet --epochs 1 --memory 128MiB")
    assert code == 0 and peak <= 128 * MIB, (peak / MIB, said)


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_one_long_parquet_list_among_short_ones_is_refused(shop, version):
    def write(values):
        lists = pa.ListArray.from_arrays(
            [*range(50_000), 50_000 + len(values) - 1], pa.concat_arrays([values[:1]] * 49_999 + [values])
        )
        table = pa.table({"query": ["hat"] * 50_000, "shown": lists})
        pq.write_table(table, shop.folder / "log.parquet", data_page_version=version)

    write(pa.repeat(7, 1_000_001))
    assert_refused(shop, "log.parquet", 'a list in "shown" is over the limit of 1000000 values')
    write(pa.repeat(7, 1_000_000))
    assert_refused(shop, "log.parquet", "raise --memory")
    assert "hat" in shop.run("sessions log.parquet")


def test_a_parquet_list_that_repeats_a_long_value_is_refused(shop):
    notes = pa.ListArray.from_arrays([0, 300], pa.DictionaryArray.from_arrays([0] * 300, ["x" * MIB]))
    pq.write_table(pa.table({"query": ["hat"], "notes": notes}), shop.folder / "log.parquet")
    assert_refused(shop, "log.parquet", "line 1: the row would take")


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_delta_encoded_parquet_texts_count_at_their_full_length(shop, version):
    def write(notes):
        table = pa.table({"user": map(str, range(len(notes))), "query": ["wool hat"] * len(notes), "notes": notes})
        options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY", "data_page_size": 64 * MIB}
        pq.write_table(table, shop.folder / "log.parquet", data_page_version=version, **options)

    write([["x" * MIB] * 300])
    assert_refused(shop, "log.parquet", "longest lists")
    write([None, *["x" * MIB] * 299])
    code, peak, said = train(shop, "log.parquet --epochs 1 --memory 128MiB")
    assert code == 0 and peak <= 128 * MIB and "300 rows read" in said, (peak / MIB, said)


def test_large_json_records_are_held_one_at_a_time(shop):
    def peak_of(records):
        note = '{"b":0},' * 100_000
        shop.write("log.json", (f'{{"user":{n},"query":"hat","doc":"H1","a":[{note}1]}}' for n in range(records)))
        code, peak, said = train(shop, "log.json --epochs 1 --min-users 1 --memory 512MiB")
        assert code == 0, said
        return peak

    # One takes about 65 MiB.
    assert peak_of(8) < peak_of(1) + 20 * MIB


def test_a_line_of_separators_is_refused(shop):
    shop.write("wide.csv", ["query,doc", "hat,H1", "," * 4_000_000])
    assert_refused(shop, "wide.csv", "line 3: the row has more than the limit of 16384 cells")


@pytest.mark.parametrize("compression", ["gzip", "brotli"])
def test_a_parquet_page_larger_than_it_says_is_not_unpacked(shop, compression):
    path = shop.folder / "log.parquet"
    pq.write_table(pa.table({"query": ["x" * 100 * MIB]}), path, compression=compression, use_dictionary=False)
    data = bytearray(path.read_bytes())
    # The first page's type, and then its size in four bytes, which becomes 1.
    assert data[4] == data[6] == data[11] == 0x15
    data[7:11] = b"\x82\x80\x80\x00"
    path.write_bytes(data)
    assert_refused(shop, path.name, "a page's size is damaged")


def test_a_long_phrase_is_refused_in_a_few_words(shop):
    shop.write("phrases.txt", ["wool hat", "x" * 1001])
    code, _, said = train(shop, "tail.csv --phrases phrases.txt")
    assert code == 2 and "line 2: it is over the limit of 1000 characters" in said and "xxx" not in said
