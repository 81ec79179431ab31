//! A node drawn in full.

use std::{collections::HashMap, sync::Arc};

use leptos::prelude::*;
use planwire_check::Severity;
use planwire_graph::code::Code;
use planwire_graph::geometry::Point;
use planwire_graph::graph::{End, Graph};
use planwire_graph::marks::Mark;
use planwire_graph::node::{HEADER_HEIGHT, Member, MemberKind, Node, NodeKind, Place, Port, Socket, Tag, TagKind};

use crate::state::{Stage, use_stage};
use crate::ui::{Badge, Icon, StateIcon, Tone, counted, icons, kind_icon};
use crate::views::run::StepButtons;

fn tag(Tag { kind, text }: &Tag) -> AnyView {
    let (icon, about) = match kind {
        TagKind::Loop => (icons::LuLayers, "Called for each element of a list"),
        TagKind::Repeat => (icons::LuRepeat, "Called again until it reaches its end"),
        TagKind::Retry => (icons::LuRotateCw, "Tried again if a call fails"),
        TagKind::Approval => (icons::LuUserCheck, "A person approves each call"),
        TagKind::Pinned => (icons::LuPin, "Runs in this page use its pinned output, and do not call it"),
        TagKind::Continues => (icons::LuSkipForward, "The run goes on if this step fails"),
        TagKind::Pause => (icons::LuTimer, "The pause between its calls"),
        TagKind::Body => (icons::LuWorkflow, "A workflow tool. Double-click to open it"),
        TagKind::Writes => (icons::LuSend, "A step inside it changes something"),
        TagKind::Ends => (icons::LuFlag, "Ends the run, with its arguments as the result"),
        TagKind::Asks => (icons::LuHand, "The run waits for your answer"),
        TagKind::Model => (icons::LuCpu, "A setting of this model step"),
        TagKind::Limit => (icons::LuGauge, "A limit of the run. Select nothing to change it in the inspector"),
    };
    view! { <span class="tag" title=about><Icon icon />{text.clone()}</span> }.into_any()
}

pub fn tone(severity: Severity) -> Tone {
    if severity == Severity::Error { Tone::Danger } else { Tone::Warning }
}

pub fn translation(to: Point) -> String {
    format!("translate({}px, {}px)", to.x, to.y)
}

/// A node's own, or else that of an expression in it.
pub fn badge_of<'a>(badges: &'a HashMap<String, Badge>, graph: &Graph, node: usize) -> Option<&'a Badge> {
    badges.get(graph.key(node)).or_else(|| graph.expressions(node).iter().find_map(|it| badges.get(it.step.id())))
}

/// What the parts of one node share.
#[derive(Clone, Copy)]
struct Parts {
    stage: Stage,
    key: StoredValue<Arc<str>>,
    /// While a wire is dragged: the sockets that it could end on, and whether each fits.
    fits: Memo<Vec<(Socket, bool)>>,
}

#[component]
pub fn NodeView(key: Arc<str>) -> impl IntoView {
    let stage = use_stage();
    let (editor, rect) = (stage.editor, stage.shown_rect(key.clone()));
    let key = StoredValue::new(key);
    let index = Memo::new(move |_| editor.graph.read().nodes.get_index_of(&*key.read_value()));
    let node = Memo::new(move |_| editor.graph.read().nodes.get(&*key.read_value()).cloned());
    let marks =
        Memo::new(move |_| index.get().map(|index| stage.marks.read().of_node(index).to_vec()).unwrap_or_default());
    let code = Memo::new(move |_| index.get().and_then(|index| editor.graph.read().code(index).cloned()));
    let frame = Memo::new(move |_| {
        let (index, graph) = (index.get()?, editor.graph.read());
        Some(graph.key(graph.nesting().parent(index)?).to_owned())
    });
    let badge = Memo::new(move |_| {
        let index = index.get()?;
        badge_of(&editor.shown_badges.read(), &editor.graph.read(), index).cloned()
    });
    let is_selected = Memo::new(move |_| {
        let (code, selection) = (code.get(), editor.selection.read());
        let mut expressions = code.iter().flat_map(|code| &code.expressions);
        selection.contains(&**key.read_value()) || expressions.any(|it| selection.contains(it.step.id()))
    });
    let is_runnable = Memo::new(move |_| {
        is_selected.get()
            && editor.selection.read().len() == 1
            && editor.open_tool().is_none()
            && !editor.is_read_only
            && node.get().is_some_and(|node| node.kind.is_call())
    });
    let fits = Memo::new(move |_| {
        let (Some(wiring), Some(index), Some(node)) = (stage.wiring.get(), index.get(), node.get()) else {
            return Vec::new();
        };
        let ends = node.sockets().map(|socket| End { node: index, socket }).filter(|end| wiring.faces(*end));
        ends.map(|end| (end.socket, wiring.fit(end).is_ok())).collect()
    });
    let parts = Parts { stage, key, fits };

    let label = move || {
        let mut words = vec![node.get().map(|node| node.title.clone()).unwrap_or_default()];
        words.extend(node.get().filter(|node| node.kind.is_trigger()).map(|_| "trigger".to_owned()));
        words.extend(Some(marks.read().len()).filter(|count| *count > 0).map(|count| counted(count, "problem")));
        words.extend(badge.get().map(|badge| badge.state.word().to_owned()));
        words.join(", ")
    };
    let run_state = move || {
        badge.get().map(|badge| {
            let text = if badge.text.is_empty() { badge.state.word().to_owned() } else { badge.text };
            view! { <span class=format!("node-state tag {}", badge.state.tone_class())><StateIcon state=badge.state />{text}</span> }
        })
    };
    view! {
        <div
            class="node"
            class:selected=is_selected
            class:has-body=move || node.get().is_some_and(|node| node.kind == NodeKind::Workflow)
            class:thinks=move || node.get().is_some_and(|node| matches!(node.kind, NodeKind::Model | NodeKind::Agent))
            class:agent=move || node.get().is_some_and(|node| node.kind == NodeKind::Agent)
            class:trigger=move || node.get().is_some_and(|node| node.kind.is_trigger())
            class:cramped=move || node.get().is_some_and(|node| node.is_cramped()) || code.read().is_some()
            data-inside=frame
            data-step=key.read_value().to_string()
            data-state=move || badge.get().map(|badge| badge.state.word())
            data-problem=move || marks.read().first().map(|mark| tone(mark.severity).class())
            role="group"
            aria-label=label
            tabindex="0"
            style:transform=move || translation(rect.get().min)
            style:width=move || format!("{}px", node.get().map_or(0.0, |node| node.size.x))
            on:focus=move |event| stage.on_node_focus(&key.get_value(), &event)
        >
            {move || node.get().map(|node| parts.body(&node, &code.get().unwrap_or_default(), &marks.get()))}
            {run_state}
            {move || is_runnable.get().then(|| view! { <StepButtons step=key.read_value().to_string() on_node=true /> })}
        </div>
    }
}

impl Parts {
    fn body(self, node: &Node, code: &Code, marks: &[Mark]) -> AnyView {
        let row = |row: usize| {
            let mark = marks.iter().find(|mark| mark.row == Some(row));
            let input = node.inputs.get(row).map(|port| self.port(port, Socket::Input(row), code, mark));
            let output = node.outputs.get(row).map(|port| self.port(port, Socket::Output(row), code, None));
            view! { <div class="node-row">{input}{output}</div> }
        };
        let problems = marks.first().map(|worst| {
            let messages: Vec<&str> = marks.iter().map(|mark| mark.message.as_str()).collect();
            view! {
                <span class=format!("tag {}", tone(worst.severity).class()) title=messages.join("\n").replace('`', "")>
                    <Icon icon=tone(worst.severity).icon() />
                    {marks.len()}
                </span>
            }
        });
        let toggle_all = move |_| self.stage.refold(&self.key.get_value(), |folds| folds.shows_all = !folds.shows_all);
        let footer = node.has_footer().then(|| {
            let text = if node.shows_all { "Show fewer".to_owned() } else { counted(node.hidden, "more field") };
            view! { <button type="button" class="node-more" tabindex="-1" on:click=toggle_all>{text}</button> }
        });
        let tags = (!node.tags.is_empty()).then(|| {
            let tags = node.tags.iter().map(tag).collect_view();
            view! { <div class="node-row node-tags">{tags}</div> }
        });
        let members = node.members.iter().map(|member| self.member(member)).collect_view();
        let expander = (!node.has_footer() && marks.is_empty() && node.kind.is_call() && code.construct.is_none()).then(|| {
            view! {
                <button type="button" class="node-expand" tabindex="-1" title="Show all ports" aria-label="Show all ports" on:click=toggle_all>
                    <Icon icon=icons::LuChevronsUpDown />
                </button>
            }
        });
        let order = node.kind.is_call().then(|| {
            [
                (Socket::OrderIn, "in", "Drag to a step that this one waits for"),
                (Socket::OrderOut, "out", "Drag to a step that waits for this one"),
            ]
            .map(|(socket, side, title)| {
                view! { <i class=format!("dot order {side}") data-order=side data-fit=self.fit(socket) title=title /> }
            })
        });
        let lines = (!code.lines.is_empty()).then(|| view! { <pre class="node-code">{code.lines.join("\n")}</pre> });
        let icon = code.construct.map_or(kind_icon(node.kind), icons::construct_icon);
        let is_bare = node.size.y <= HEADER_HEIGHT;
        view! {
            <div class="node-header" class:end=!node.kind.is_call() class:coded=code.is_headed_by_code() class:bare=is_bare>
                <span class="node-icon"><Icon icon /></span>
                <span class="node-names">
                    <b class="truncate" title=node.kind.is_trigger().then(|| node.title.clone())>{node.title.clone()}</b>
                    {(!node.subtitle.is_empty()).then(|| view! { <small class="truncate">{node.subtitle.clone()}</small> })}
                </span>
                {problems}
                {expander}
                {order}
            </div>
            <div class="node-rows" hidden=is_bare>{(0..node.rows()).map(row).collect_view()}{lines}{members}{tags}{footer}</div>
        }
        .into_any()
    }

    fn member(self, Member { kind, text }: &Member) -> AnyView {
        let (icon, before, after) = match kind {
            MemberKind::Tool => (icons::LuWrench, "", ""),
            MemberKind::Approved => (icons::LuUserCheck, "", ", if approved"),
            MemberKind::Handoff => (icons::LuArrowRightLeft, "hands off to ", ""),
            MemberKind::Others => (icons::LuEllipsis, "", ""),
        };
        let content = view! { <Icon icon /><span class="truncate">{format!("{before}{text}{after}")}</span> };
        if *kind != MemberKind::Handoff || self.stage.editor.is_read_only {
            return view! { <div class="node-row node-member">{content}</div> }.into_any();
        }
        let name = text.clone();
        let edit = move |_| self.stage.editor.edit_agent(&name);
        view! { <button type="button" class="node-row node-member" tabindex="-1" title="Edit this agent" on:click=edit>{content}</button> }.into_any()
    }

    fn fit(self, socket: Socket) -> impl Fn() -> Option<&'static str> + Send + Sync + Copy + 'static {
        move || {
            self.fits.read().iter().find(|(own, _)| *own == socket).map(|(_, fits)| if *fits { "yes" } else { "no" })
        }
    }

    fn port(self, port: &Port, socket: Socket, code: &Code, mark: Option<&Mark>) -> AnyView {
        let expression = port.expression(code);
        let (side, name) = match &port.place {
            Place::Argument(at) => ("in", at.label()),
            Place::Result(_, path) if !path.is_empty() => ("out", path.to_string()),
            _ => (if socket.is_source() { "out" } else { "in" }, port.name.clone()),
        };
        let place = port.place.clone();
        let fold = port.unfolded.map(|unfolded| {
            let toggle = move |_| self.stage.unfold_port(&self.key.get_value(), place.clone(), !unfolded);
            let label = format!("{} {name}", if unfolded { "Fold" } else { "Unfold" });
            view! {
                <button type="button" class="port-fold" tabindex="-1" aria-label=label on:click=toggle>
                    <Icon icon=if unfolded { icons::LuChevronDown } else { icons::LuChevronRight } />
                </button>
            }
        });
        let about = match (mark, &port.place) {
            (Some(mark), _) => mark.message.replace('`', ""),
            _ if let Some(expression) = expression => format!("{name} = {}", expression.step.code()),
            (_, Place::NewField) => format!("Wire this port to add a {name}"),
            _ => format!("{name}: {}{}", port.type_label, if port.required { "" } else { ", optional" }),
        };
        let problem = mark.map(|mark| tone(mark.severity));
        let is_blank = mark.is_some_and(|mark| mark.code == "missing_argument") && port.value.is_none();
        view! {
            <div
                class=format!("port {side} {}", problem.map_or("", Tone::class))
                class:optional=!port.required
                class:control=matches!(&port.place, Place::Argument(at) if !at.is_under("args"))
                class:new=port.place == Place::NewField
                data-fit=self.fit(socket)
                title=about
                style=("--depth", port.depth.to_string())
            >
                <i class="dot" class:wired=port.wired data-port=format!("{side}:{name}") />
                <span class="port-name truncate">{port.name.clone()}</span>
                {problem.map(|tone| view! { <Icon icon=tone.icon() /> })}
                <span class="port-detail truncate" class:literal=port.value.is_some() class:item=port.is_item class:expression=expression.is_some() class:blank=is_blank>
                    {port.value.clone().unwrap_or_else(|| if is_blank { "blank".to_owned() } else { port.type_label.clone() })}
                </span>
                {fold}
            </div>
        }
        .into_any()
    }
}
