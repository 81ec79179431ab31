//! `search_knowledge`: reading sources, keyword ranking, and vectors from a scripted embedding model.

use std::{cell::RefCell, collections::HashMap, future::pending, time::Duration};

use futures::{FutureExt, executor::block_on, future::LocalBoxFuture};
use planwire_engine::{
    Document,
    check::check,
    host::{Host, HostError, Request, Response},
    knowledge::{Holdings, Library, Source, search},
    model::{ModelSettings, Provider},
    run::{Outcome, Run},
};
use serde_json::{Value, json};

use crate::{
    fake_host::{FakeHost, Reply, json_body},
    running::{options, run},
    support::document,
};

fn knowing(texts: &[(&str, &str)], query: &str) -> Document {
    let knowledge: Value = texts.iter().map(|(name, text)| json!({"name": name, "text": text})).collect();
    let steps = json!([{"id": "it", "name": "search_knowledge", "args": {"query": query, "count": 100}}]);
    document(json!({"planwire": 1, "knowledge": knowledge, "steps": steps}))
}

fn unasked(request: &Request) -> Reply {
    panic!("a keyword search called {}", request.url)
}

fn column(passages: &Value, field: &str) -> Vec<String> {
    passages.as_array().unwrap().iter().map(|passage| passage[field].as_str().unwrap().to_owned()).collect()
}

fn found(texts: &[(&str, &str)], query: &str, field: &str) -> Vec<String> {
    column(&run(&knowing(texts, query), unasked).result()["it"]["passages"], field)
}

#[test]
fn ranks_sections_by_their_rare_words_and_headings() {
    let policy = "---\ntitle: x\n---\n# Shop\r\n\r\n## Refunds\r\nYou get your money back.\n```\n# no heading\n```\n\n\
                  Shipping\n--------\nParcels are insured. A refund of postage is rare, as is a lost parcel.\n\n## Empty";
    let texts = [("policy.md", policy), ("hours", "What is the time? It is when the shop is open.")];
    assert_eq!(found(&texts, "When is it refunded?", "place"), ["Shop > Refunds", "Shop > Shipping"]);
    assert_eq!(found(&texts, "heading", "text"), ["You get your money back.\n```\n# no heading\n```"]);
    assert_eq!(found(&texts, "empty", "place"), ["Shop > Empty"]);
    assert_eq!(found(&texts, "what", "source"), ["hours"]);
    assert_eq!(found(&texts, "hours", "source"), ["hours"]);
    assert_eq!(run(&knowing(&texts, "zebra"), unasked).result()["it"], json!({"passages": [], "method": "keyword"}));
}

#[test]
fn finds_words_whatever_their_accents_and_script() {
    let cases = [
        ("Un cafe\u{301} crème", "CAFÉ creme"),
        ("Die Straße in Łódź", "strasse lodz"),
        ("退款将在五天内到账", "如何退款"),
        ("配送はヤマト運輸です", "ﾔﾏﾄ"),
        ("การคืนเงินใช้เวลาห้าวัน", "คืนเงิน"),
        ("환불은 닷새 걸립니다", "환불"),
        ("धनवापसी में समय लगता है", "धनवापसी"),
        ("The of\u{fb01}ce hand\u{ad}book", "handbook"),
        ("Acme™ glue", "acme"),
    ];
    let texts = cases.map(|(text, _)| ("x", text));
    for (text, query) in cases {
        assert_eq!(found(&texts, query, "text"), [text]);
    }
}

#[test]
fn a_passage_knows_its_row_page_or_html_heading() {
    for (csv, row) in [
        ("name,price\nLamp,3\nKettle,9\n", "row 3"),
        ("\u{feff}name;price\r\n;\r\nLamp;3\r\nKettle;9\r\n", "row 4"),
        ("Our prices\n\nname,price\nLamp,3\nKettle,9\n", "row 5"),
        ("# Exported today\n# By the till\nname,price\nLamp,3\nKettle,9\n", "row 5"),
        ("\r\nname,price\r\n\"La\r\n\r\nmp\",3\r\n\r\n\r\nKettle,9", "row 6"),
    ] {
        assert_eq!(found(&[("a.CSV", csv)], "kettle", "text"), ["name: Kettle\nprice: 9"]);
        assert_eq!(found(&[("a.CSV", csv)], "kettle", "place"), [row]);
    }
    assert_eq!(found(&[("a.pdf", "One\u{c}\u{c}Kettle\u{c}")], "kettle", "place"), ["page 3"]);
    let page = [("a.html", "<h1>Shop</h1><script>kettle()</script><h2>Tea &amp; <b>more</b></h2><p>A <i>kettle</i>.")];
    assert_eq!(found(&page, "kettle", "place"), ["Shop > Tea & more"]);
    assert_eq!(found(&page, "kettle", "text"), ["A kettle."]);
}

#[test]
fn long_texts_are_cut_at_sentences_and_lose_nothing() {
    for (sentence, query, gap) in [("The kettle boils quickly. ", "kettle", " "), ("水壶烧水很快。", "水壶", "")]
    {
        let text = sentence.repeat(300);
        let passages = found(&[("a", &text)], query, "text");
        assert!(passages.iter().all(|it| it.chars().count() <= 900 && it.ends_with(sentence.trim())));
        assert_eq!(passages.join(gap), text.trim());
    }
}

#[test]
fn says_what_cannot_be_searched() {
    run(&knowing(&[], "x"), unasked).assert_fails_with("no knowledge to search");
    run(&knowing(&[("a", " \n")], "x"), unasked).assert_fails_with("no knowledge to search");
    run(&knowing(&[("a", "b")], " "), unasked).assert_fails_with("The query is empty");
    let refusal = |name, bytes: &[u8]| block_on(Source::read(name, bytes, async |_| unreachable!())).unwrap_err();
    assert_eq!(refusal("a.csv", b"a,b\n1,2\n3\n"), "`a.csv` cannot be read. The header has 2 cells, but row 3 has 1.");
    assert_eq!(refusal("a.csv", b""), "`a.csv` has no text to search.");
    assert!(refusal("a.docx", b"PK\x03\x04\0\0").contains("not UTF-8 text"));
    assert!(refusal("a.html", b"<script>app()</script>").contains("no text to search"));

    let codes = |steps: Value| -> Vec<_> {
        let malformed = document(json!({"planwire": 1, "knowledge": [{"name": "a"}], "steps": steps}));
        check(&malformed).into_iter().map(|found| found.code).collect()
    };
    assert_eq!(codes(json!([{"name": "search_knowledge", "args": {"query": "x"}}])), ["invalid_knowledge"]);
    assert!(codes(json!([{"name": "now"}])).is_empty());
}

/// A user's files, stored vectors and model server.
struct Desk {
    server: FakeHost,
    provider: Provider,
    holdings: RefCell<Holdings>,
    records: RefCell<HashMap<String, Value>>,
    progress: RefCell<Vec<(u64, u64)>>,
}

impl Host for Desk {
    fn send(&self, request: Request) -> LocalBoxFuture<'_, Result<Response, HostError>> {
        self.server.send(request)
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'_, ()> {
        self.server.sleep(duration)
    }

    fn now_ms(&self) -> u64 {
        self.server.now_ms()
    }

    fn model(&self) -> Option<ModelSettings> {
        Some(ModelSettings { provider: self.provider, url: "https://models.test".into(), ..ModelSettings::default() })
    }

    fn knowledge(&self) -> Option<&dyn Library> {
        Some(self)
    }
}

impl Library for Desk {
    fn holdings(&self) -> LocalBoxFuture<'_, Result<Holdings, String>> {
        async { Ok(self.holdings.borrow().clone()) }.boxed_local()
    }

    fn vectors<'a>(&'a self, key: &'a str) -> LocalBoxFuture<'a, Option<Value>> {
        async move { self.records.borrow().get(key).cloned() }.boxed_local()
    }

    fn keep_vectors<'a>(&'a self, key: &'a str, record: &'a Value) -> LocalBoxFuture<'a, Result<(), String>> {
        self.records.borrow_mut().insert(key.to_owned(), record.clone());
        async { Ok(()) }.boxed_local()
    }

    fn embedding(&self, done: u64, total: u64) {
        self.progress.borrow_mut().push((done, total));
    }
}

impl Desk {
    /// With 40 rows, of which one is about money and one has a code.
    fn new(provider: Provider, script: impl FnMut(&Request) -> Reply + 'static) -> Self {
        let rows = format!("topic,note\n{}refund,five days\ncode,XK42\n", "garden,roses\n".repeat(38));
        let holdings = Holdings { files: vec![Source::new("notes.csv", &rows)], embedding_model: Some("one".into()) };
        let (records, progress) = Default::default();
        Self { server: FakeHost::new(script), provider, holdings: holdings.into(), records, progress }
    }

    fn best(&self, query: &str) -> Result<String, String> {
        let found = self.server.block_on(search(self, &Document::default(), query, 1))?;
        assert!(found.is_hybrid);
        Ok(column(&found.passages, "place").concat())
    }
}

fn embedder(request: &Request) -> Reply {
    let texts = json_body(request)["input"].as_array().unwrap().clone();
    let is_about_money = |text: &Value| ["refund", "money"].iter().any(|word| text.as_str().unwrap().contains(word));
    let vectors = texts.iter().map(|text| if is_about_money(text) { json!([0.9, -0.1]) } else { json!([0.1, 0.7]) });
    match request.url.as_str() {
        "https://models.test/api/embed" => Reply::json(json!({"embeddings": vectors.collect::<Value>()})),
        "https://models.test/v1/embeddings" => {
            let data = vectors.enumerate().rev().map(|(index, vector)| json!({"index": index, "embedding": vector}));
            Reply::json(json!({"data": data.collect::<Value>()}))
        }
        other => panic!("{other}"),
    }
}

#[test]
fn hybrid_search_finds_meaning_and_codes_and_embeds_once_for_each_model() {
    for provider in [Provider::Ollama, Provider::OpenAi] {
        let desk = Desk::new(provider, embedder);
        let forget = || found(&[("other", "words")], "words", "text");
        forget();
        assert_eq!(desk.best("money back").unwrap(), "row 40");
        assert_eq!(desk.best("xk42").unwrap(), "row 41");
        assert_eq!(desk.progress.take(), [(0, 40), (32, 40)]);

        forget();
        desk.records.borrow_mut().iter_mut().find(|(key, _)| key.ends_with("-1")).unwrap().1["vectors"] = "AA==".into();
        assert_eq!(desk.best("money back").unwrap(), "row 40");
        assert_eq!(desk.progress.take(), [(32, 40)], "only the damaged record is made again");

        desk.holdings.borrow_mut().embedding_model = Some("two".into());
        assert_eq!(desk.best("money back").unwrap(), "row 40");
        assert_eq!(desk.progress.take(), [(0, 40), (32, 40)]);
        assert!(desk.records.borrow().values().all(|record| record["model"] == "two"));
    }
}

#[test]
fn a_failed_embedding_fails_the_search() {
    for (status, body, words) in [
        (404, json!({"error": "model \"one\" not found"}), "ollama pull one"),
        (501, json!({"error": "this model does not support embeddings"}), "does not support embeddings"),
        (200, json!({"embeddings": [[0, 0]]}), "not as an Ollama API does"),
        (200, json!({"embeddings": [[1, 0]]}), "not as an Ollama API does"),
    ] {
        let desk = Desk::new(Provider::Ollama, move |_| Reply::json(body.clone()).status(status));
        let message = desk.best("refund").unwrap_err();
        assert!(message.contains("`one` gave no vectors") && message.contains(words), "{message}");
    }
}

#[test]
fn a_loop_in_a_body_searches_the_outer_workflow_and_embeds_once() {
    let step = json!({"id": "it", "name": "search_knowledge", "for_each": "source: list.output.queries",
        "args": {"query": "source: item.output", "count": 1}});
    let list = json!({"id": "list", "name": "set", "args": {"queries": ["kettle", "money"]}});
    let outer = document(json!({"planwire": 1, "knowledge": [{"name": "own", "text": "A kettle"}],
        "tools": [{"name": "inner", "workflow": {"steps": [list, step]}}], "steps": [{"name": "inner"}]}));
    let desk = Desk::new(Provider::Ollama, |request| embedder(request).after_ms(5));
    let outcome = desk.server.block_on(Run::prepare(&outer, options()).unwrap().execute(&desk, pending(), drop));
    let Outcome::Succeeded { result } = outcome else { panic!("{outcome:?}") };
    let sources = [0, 1].map(|item| column(&result["inner"]["it"][item]["passages"], "source").concat());
    assert_eq!(sources, ["own", "notes.csv"]);
    assert_eq!(desk.progress.take(), [(0, 41), (1, 41), (33, 41)]);
}

#[test]
fn workflows_that_search_in_turn_keep_their_texts_and_indexes() {
    planwire_connect::knowledge::keep_every_index();
    let both = ["Otters swim.", "Swifts fly."].map(|text| knowing(&[("facts", text)], text));
    let held = both.each_ref().map(planwire_engine::knowledge::own);
    for (document, sources) in both.iter().zip(&held).cycle().take(4) {
        let result = run(document, unasked).result().clone();
        assert_eq!(column(&result["it"]["passages"], "text"), [sources[0].text()]);
        assert!(std::ptr::eq(planwire_engine::knowledge::own(document)[0].text(), sources[0].text()));
    }
    for sources in &held {
        let to_index = planwire_formats::open_sources(&[sources[0].key().to_owned()]).unwrap();
        assert!(to_index.is_empty());
    }
}
