use proptest::prelude::*;
use reins_documents::{Answer, DecimalMark, Document, DocumentError, MAX_ANSWER_ROWS, samples};
use serde_json::{Value, json};

use crate::{made, seeded, worker};

fn ask(file: impl AsRef<[u8]>, query: &str) -> Result<Answer, DocumentError> {
    worker().query(Document::new(file.as_ref(), ""), query, None, 24_000)
}

fn rows(file: impl AsRef<[u8]>, query: &str) -> Value {
    json!(ask(file, query).unwrap().rows)
}

#[test]
fn a_csv_reads_the_same_however_it_was_saved() {
    for file in [
        "zip,sum,day\n02134,1234.5,2027-01-31\n90210,-2,2027-02-01\n",
        "\u{feff}zip;sum;day\r\n02134;1.234,50 €;31.01.2027\r\n90210;-2,00 €;01.02.2027\r\n",
        "Report\n\nzip\tsum\tday\n02134\t$1,234.50\t1/31/2027\n\t\t\n90210\t($2.00)\t2/1/2027",
        "sep=;\nzip; sum ;day\n02134;1 234,5;31/01/2027\n90210;－２;01/02/2027\n",
    ] {
        let expected = json!([["02134", 1234.5, "2027-01-31"], ["90210", -2, "2027-02-01"]]);
        assert_eq!(rows(file, "SELECT zip, sum, day FROM data"), expected, "{file}");
    }
}

#[test]
fn an_ambiguous_number_is_refused_until_the_mark_is_given() {
    let file = "item;price\nnails;1.234\nglue;2.500\n";
    let error = ask(file, "SELECT sum(price) FROM data").unwrap_err().to_string();
    assert!(error.contains("\"1.234\" (row 2) is ambiguous"), "{error}");
    assert_eq!(rows(file, "SELECT count(item) FROM data"), json!([[2]]));
    for (mark, sum) in [(DecimalMark::Comma, json!(3734)), (DecimalMark::Point, json!(3.734))] {
        let answer =
            worker().query(Document::new(file.as_bytes(), ""), "SELECT sum(price) FROM data", Some(mark), 1000);
        assert_eq!(answer.unwrap().rows, [[sum]]);
    }
    assert_eq!(rows("a;b\n1.234;0,5\n", "SELECT a FROM data"), json!([[1234]]));
}

#[test]
fn what_could_mislead_is_noted() {
    for (file, note) in [
        ("a,b\nx,1\ny,2\nz,ten\n", "\"ten\" (row 4) is not a number"),
        ("a,b\nx,1\nTotal,1\n", "row 3 of \"data\" looks like a total"),
        ("a,b\nx,01/02/2027\n", "day or the month first"),
        ("a;b\nx;05\ny;1,5\n", "also holds codes"),
        ("a,b\nx,$1\ny,€2\n", "mixes currencies"),
        ("a,b\nx,\"1,200 USD\"\n", "does not add up"),
    ] {
        let answer = ask(file, "SELECT sum(b) FROM data").unwrap().to_string();
        assert!(answer.contains(note), "{answer}");
    }
    assert!(ask(made("uncomputed.xlsx"), "SELECT b FROM Sheet").unwrap().notes[0].contains("never been computed"));
    assert_eq!(rows("a,b\n7,2\nN/A,\n", "SELECT avg(a), max(a / b) FROM data"), json!([[7, 3.5]]));
}

#[test]
fn a_broken_row_is_named() {
    for file in ["a,b\nx,1\ny,1,200\n", "a,b\nx,1\ny,\"2\nz,3\n"] {
        assert!(ask(file, "SELECT 1").unwrap_err().to_string().contains("line 3"), "{file}");
    }
    assert!(ask("price\n1,5\n2,5\n", "SELECT 1").unwrap_err().to_string().contains("line 2"));
}

#[test]
fn a_sheet_is_a_table() {
    let query = "SELECT Day, Zip, Share, Net FROM \"Orders 2027\" ORDER BY Day LIMIT 1";
    assert_eq!(rows(made("orders.xlsx"), query), json!([["2027-03-01", "02134", 0.07, 0.3]]));
    assert_eq!(rows(made("orders.xlsx"), " ")[1], json!(["Orders 2027", 2, "Zip", "TEXT", "02134"]));
}

#[test]
fn only_a_select_runs_and_an_error_lists_the_tables() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out.db").display().to_string();
    for query in [
        &format!("ATTACH '{file}' AS other"),
        &format!("VACUUM INTO '{file}'"),
        &format!("SELECT load_extension('{file}')"),
        &format!("SELECT writefile('{file}', 'x')"),
        "DELETE FROM data RETURNING *",
        "CREATE TEMP TABLE t(a)",
        "PRAGMA query_only = OFF",
        "SELECT * FROM pragma_database_list",
        "SELECT 1; DROP TABLE data",
        "SELECT sum(\"misspelt\") FROM data",
        "-- nothing",
    ] {
        let error = ask("a,A,\n1,x,y\n", query).unwrap_err().to_string();
        assert!(error.ends_with(r#""data"("a" REAL, "A_2" TEXT, "C" TEXT)"#), "{query}: {error}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn an_answer_is_cut_at_its_rows_or_its_characters() {
    let file = samples::long_xlsx(600).unwrap();
    let answer = ask(&file, "SELECT id FROM Sheet1").unwrap();
    assert_eq!((answer.rows.len(), answer.is_cut), (MAX_ANSWER_ROWS, true));
    let answer = worker().query(Document::new(&file, ""), "SELECT * FROM Sheet1", None, 1000).unwrap();
    assert!(answer.is_cut && (800..=1000).contains(&answer.to_string().chars().count()), "{answer}");
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn amounts_add_up_in_each_locale(
        cents in prop::collection::vec(-99_999_999..99_999_999i64, 1..20),
        delimiter in prop::sample::select(&[",", ";", "\t"][..]),
        (group, point) in prop::sample::select(&[("", "."), (",", "."), (".", ","), (" ", ","), ("'", ".")][..]),
    ) {
        let mut file = format!("name{delimiter}amount\n");
        for amount in &cents {
            let (sign, whole) = (if *amount < 0 { "-" } else { "" }, amount.abs() / 100);
            let whole = if whole < 1000 { whole.to_string() } else { format!("{}{group}{:03}", whole / 1000, whole % 1000) };
            file += &format!("x{delimiter}\"{sign}{whole}{point}{:02}\"\n", amount.abs() % 100);
        }
        prop_assert_eq!(rows(file, "SELECT round(sum(amount) * 100) FROM data"), json!([[cents.iter().sum::<i64>()]]));
    }
}
