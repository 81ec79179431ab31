//! How an HTTP tool is paged, told from the names and types of its arguments and its reply.

use planwire_value::Path;
use planwire_value::schema::{Kind, Schema};
use planwire_value::text::words;
use serde_json::Value;

use super::fields::{self, Field, likely_lists};
use super::names::{self, is_in, rank};
use super::{By, Pagination};

type Typed<'a> = Field<Schema<'a>>;

/// `declares_link` says that the tool's description lists `Link` among the headers of its reply.
pub fn recognise(tool: &Value, definitions: Option<&Value>, declares_link: bool) -> Option<Pagination> {
    let (http, url) = (&tool["http"], tool["http"]["url"].as_str()?);
    let is_post = match http["method"].as_str()?.to_ascii_uppercase().as_str() {
        _ if http["any_status"] == true => return None,
        "GET" => false,
        "POST" => true,
        _ => return None,
    };
    let output = Schema::new(&tool["output_schema"], definitions);
    if output.kinds().iter().any(|kind| !matches!(kind, Kind::Array | Kind::Object)) {
        return None;
    }
    let path = url.split_once("://").map_or(url, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
    let steps = path.split('?').next().unwrap_or_default().split('/').filter(|step| !step.contains('{'));
    let steps: Vec<&str> = steps.chain(tool["name"].as_str()).collect();
    let subject: Vec<String> =
        steps.iter().flat_map(|step| words(step).into_iter().chain([names::plain(step)])).collect();

    let reply = fields::of_schema(output);
    let holds_records = |list: &Schema<'_>| {
        let kinds = list.items().map(Schema::kinds).unwrap_or_default();
        kinds.is_empty() || kinds.contains(&Kind::Object) || kinds.contains(&Kind::Array)
    };
    let lists = likely_lists(&reply, &subject, holds_records);
    let arguments = arguments(Schema::new(&tool["input_schema"], definitions), http, url);
    let clues = Clues { arguments: &arguments, reply: &reply, lists: &lists };
    // Sending a write again for each page would do harm, so a POST has to look like a question.
    if is_post {
        let named = steps.iter().rev().take(2).flat_map(|step| words(step));
        let is_question = tool["read_only"] == true || named.into_iter().any(|word| is_in(names::READING, &word));
        if !is_question || clues.argument(names::NEAREST, |_| true).is_some() {
            return None;
        }
    }
    let way = (clues.by_cursor_field().or_else(|| clues.by_count(is_post)))
        .or_else(|| clues.by_next_url())
        .or_else(|| (declares_link && !lists.is_empty()).then(|| clues.by_link()))
        .or_else(|| clues.by_last_item())
        .or_else(|| clues.by_undeclared_cursor())
        .or_else(|| (declares_link && output.kinds().is_empty()).then(|| clues.by_link()))?;
    let items = if let [only] = lists.as_slice() { Some(only.at.clone()) } else { None };
    Some(Pagination { size: clues.size().map(|size| size.at.clone()), items, ..way })
}

/// The arguments outside the path, with those inside a whole body or an object such as `page`.
fn arguments<'a>(input: Schema<'a>, http: &Value, url: &str) -> Vec<Typed<'a>> {
    let mut found = Vec::new();
    let mut unread = vec![(Path::default(), String::new(), input)];
    while let Some((parent, parent_name, schema)) = unread.pop() {
        for field in schema.fields().into_iter().filter(|field| !url.contains(&format!("{{{}}}", field.name))) {
            let (at, mut name) = (parent.join(field.name), names::plain(field.name));
            let is_holder = is_in("page paging pagination", &name) || http["body_argument"] == field.name;
            if is_holder && at.0.len() < 3 && !field.schema.fields().is_empty() {
                unread.push((at, name, field.schema));
                continue;
            }
            if parent_name == "page" {
                name.insert_str(0, "page");
            }
            found.push(Field { at, name, is_list: false, held: field.schema });
        }
    }
    found
}

fn number(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

fn is_whole(schema: Schema<'_>) -> bool {
    matches!(schema.kind(), Some(Kind::Integer | Kind::Number)) || schema.keyword("default").and_then(number).is_some()
}

fn is_scalar(schema: Schema<'_>) -> bool {
    schema.kinds().iter().all(|kind| matches!(kind, Kind::String | Kind::Integer | Kind::Number))
}

fn mentions(schema: Schema<'_>, any_of: &str) -> bool {
    words(schema.description().unwrap_or_default()).iter().any(|word| is_in(any_of, word))
}

fn is_time(schema: Schema<'_>) -> bool {
    let format = schema.keyword("format").and_then(Value::as_str).unwrap_or_default();
    format.contains("date") || format.contains("time") || mentions(schema, "time timestamp date timezone utc seconds")
}

/// Where counting starts, if the argument says so.
fn first_of(schema: Schema<'_>, by: By) -> Option<i64> {
    let said = words(schema.description().unwrap_or_default()).join(" ");
    let described = [(0, ["0", "zero"]), (1, ["1", "one"])].into_iter().find_map(|(first, spellings)| {
        let phrases = spellings.map(|it| [format!("{it} based"), format!("{it} indexed"), format!("starting at {it}")]);
        phrases.as_flattened().iter().any(|phrase| said.contains(phrase)).then_some(first)
    });
    let stated = |keyword| schema.keyword(keyword).and_then(number).filter(|first| (0..=1).contains(first));
    // Many APIs whose first page is 1 also take 0 for it.
    stated("default").or(described).or(stated("minimum").filter(|least| *least == 1 || by == By::Offset))
}

struct Clues<'c, 'a> {
    arguments: &'c [Typed<'a>],
    reply: &'c [Typed<'a>],
    lists: &'c [&'c Typed<'a>],
}

impl<'c, 'a> Clues<'c, 'a> {
    fn argument(&self, names: &str, suits: impl Fn(Schema<'a>) -> bool) -> Option<&'c Typed<'a>> {
        let named = self.arguments.iter().filter_map(|argument| Some((rank(names, &argument.name)?, argument)));
        named.filter(|(_, argument)| suits(argument.held)).min_by_key(|(rank, _)| *rank).map(|(_, argument)| argument)
    }

    fn size(&self) -> Option<&'c Typed<'a>> {
        self.argument(names::SIZE, is_scalar)
    }

    fn about_list(&self) -> impl Iterator<Item = &'c Typed<'a>> {
        self.reply.iter().filter(|field| self.lists.iter().any(|list| field.is_about(Some(&list.at))))
    }

    fn reply_has(&self, names: &str) -> bool {
        self.about_list().any(|field| is_in(names, &field.name))
    }

    fn by_cursor_field(&self) -> Option<Pagination> {
        let sure = self.argument(names::CURSOR, is_scalar);
        let vague = self.arguments.iter().filter(|it| is_in(names::VAGUE_CURSOR, &it.name) && is_scalar(it.held));
        sure.into_iter().chain(vague.filter(|it| !is_time(it.held) || it.name == "after")).find_map(|arg| {
            let is_sure = is_in(names::CURSOR, &arg.name);
            let is_counted = !is_sure && is_whole(arg.held);
            let fits = |field: &&Typed<'a>| match field.rank_as_next(&arg.name) {
                // A counting argument is echoed under its own name, and `next` beside it is an address.
                Some(0) if is_counted => is_whole(field.held) && arg.name != "page" && field.name.ends_with(&arg.name),
                Some(0) if arg.name == "token" => field.name.ends_with("token"),
                Some(0) => true,
                Some(2 | 3) => {
                    !is_counted && !self.lists.is_empty() && arg.name != "token" && {
                        let is_echo = field.name == arg.name && (arg.name == "page" || is_whole(field.held));
                        !is_echo && (is_sure || self.about_list().any(|near| near.at == field.at))
                    }
                }
                _ => false,
            };
            let candidates = self.reply.iter().filter(|field| is_scalar(field.held)).filter(fits);
            let next = candidates.min_by_key(|field| field.rank_as_next(&arg.name))?;
            let (arg, next) = (Some(arg.at.clone()), Some(next.at.clone()));
            Some(Pagination { by: By::Cursor, arg, next, ..Pagination::default() })
        })
    }

    fn by_count(&self, is_post: bool) -> Option<Pagination> {
        // Beside a cursor and an address that holds it, the number only labels the page.
        if self.argument(names::CURSOR, is_scalar).is_some() && self.by_next_url().is_some() {
            return None;
        }
        let has_size = self.size().is_some();
        let counts = |it| is_whole(it) || (is_scalar(it) && has_size && !mentions(it, "token cursor"));
        let offset = self.argument(names::OFFSET, |it| counts(it) && !mentions(it, "byte bytes timezone utc"));
        let has_total = [names::TOTAL, names::TOTAL_PAGES, names::MORE].into_iter().any(|it| self.reply_has(it));
        let is_counted = has_total || self.reply_has(names::COUNT);
        let vague_page = || self.argument(names::VAGUE_PAGE, |it| is_whole(it) && is_counted);
        let page = self.argument(names::PAGE, counts).or_else(vague_page).map(|arg| (By::Page, arg));
        let vague = self.argument(names::VAGUE_OFFSET, |it| is_whole(it) && !is_time(it) && (has_size || has_total));
        let (by, arg) = page.or(offset.or(vague).map(|arg| (By::Offset, arg)))?;

        let is_untyped = self.reply.len() == 1 && self.lists.is_empty();
        let is_plain_list = self.lists.iter().any(|list| list.at.is_empty() || is_in(names::LIST, &list.name));
        let is_one_thing = self.reply.iter().any(|field| field.at.0.len() == 1 && is_in(names::OWN, &field.name));
        let is_wrapped_list = !is_one_thing && self.lists.iter().any(|list| list.at.0.len() <= 2);
        let is_paged = match is_post {
            true => !self.lists.is_empty() && (has_size || has_total),
            false => has_size || is_counted || is_plain_list || is_wrapped_list || is_untyped,
        };
        let (arg, first) = (Some(arg.at.clone()), first_of(arg.held, by));
        is_paged.then(|| Pagination { by, arg, first, ..Pagination::default() })
    }

    fn by_next_url(&self) -> Option<Pagination> {
        let is_address = |field: &&Typed<'a>| match field.rank_as_next("") {
            Some(1) => true,
            Some(0 | 2) => {
                let is_uri =
                    field.held.keyword("format").and_then(Value::as_str).is_some_and(|it| it.starts_with("ur"));
                is_uri
                    || mentions(field.held, "url uri link")
                    || (field.name == "next" && field.held.kind() == Some(Kind::String))
            }
            _ => false,
        };
        // One thing may hold the first page of a list of its parts, as an album does. That does not make it a page.
        let is_near =
            |field: &&Typed<'a>| field.is_about(None) || self.reply.iter().filter(|it| it.at.0.len() == 1).count() <= 3;
        let next = self.about_list().filter(|field| is_scalar(field.held)).filter(is_near).find(is_address)?;
        Some(Pagination { by: By::NextUrl, next: Some(next.at.clone()), ..self.by_link() })
    }

    fn by_link(&self) -> Pagination {
        let arg = self.argument(names::CURSOR, is_scalar).or_else(|| self.argument(names::PAGE, is_scalar));
        Pagination { arg: arg.map(|arg| arg.at.clone()), ..Pagination::default() }
    }

    fn by_last_item(&self) -> Option<Pagination> {
        let arg = self.argument(names::AFTER_ITEM, |it| is_scalar(it) && !is_time(it))?;
        if self.size().is_none() && !self.reply_has(names::MORE) {
            return None;
        }
        let item = self.lists.first()?.held.items().unwrap_or(Schema::ANY);
        let inner = fields::of_schema(item);
        let is_owner_id = |field: &&Typed<'a>| {
            field.at.0.len() == 2
                && field.name == "id"
                && item.fields().iter().any(|it| it.required && field.at.is_under(it.name))
        };
        let names_owner = |field: &&Typed<'a>| {
            field.at.0.len() == 1
                && inner
                    .iter()
                    .any(|owner| field.name.strip_suffix("id") == Some(&owner.name) && !owner.held.fields().is_empty())
        };
        let key = match inner.iter().find(|field| field.at.0.len() == 1 && field.name == "id") {
            Some(id) => id.at.clone(),
            None if inner.len() == 1 => Path::key("id"),
            None => inner.iter().find(is_owner_id).or_else(|| inner.iter().find(names_owner))?.at.clone(),
        };
        let before = self.argument("before", |it| is_scalar(it) && !is_time(it)).filter(|_| arg.name == "after");
        let (arg, descending_arg) = (Some(arg.at.clone()), before.map(|before| before.at.clone()));
        Some(Pagination { by: By::LastItem, arg, key: Some(key), descending_arg, ..Pagination::default() })
    }

    /// Descriptions often leave the cursor out of the reply's schema, or have none.
    fn by_undeclared_cursor(&self) -> Option<Pagination> {
        let takes_cursor = |it| is_scalar(it) && mentions(it, "cursor pagination");
        let arg =
            self.argument(names::CURSOR, is_scalar).or_else(|| self.argument(names::VAGUE_CURSOR, takes_cursor))?;
        let is_bare_list = self.lists.iter().any(|list| list.at.is_empty());
        let by = if is_bare_list { By::Link } else { By::Cursor };
        Some(Pagination { by, arg: Some(arg.at.clone()), ..Pagination::default() })
    }
}
