//! What APIs call the parts of paging. Names are compared in lower case, without their separators.

use crate::{
    path::{Path, Segment},
    words::words,
};

pub(super) fn of(path: &Path) -> Vec<&str> {
    path.0
        .iter()
        .filter_map(|segment| if let Segment::Key(key) = segment { Some(key.as_str()) } else { None })
        .collect()
}

pub(super) fn plain(name: &str) -> String {
    words(name).concat()
}

pub(super) fn last(path: &Path) -> String {
    of(path).last().map(|name| plain(name)).unwrap_or_default()
}

/// The place of `name` among `names`, which are listed best first.
pub(super) fn rank(names: &str, name: &str) -> Option<usize> {
    names.split(' ').position(|listed| listed == name)
}

pub(super) fn is_in(names: &str, name: &str) -> bool {
    rank(names, name).is_some()
}

pub(super) const PAGE: &str = "page pagenumber pagenum pageno pagenr pageindex currentpage";
/// These count pages only beside a total.
pub(super) const VAGUE_PAGE: &str = "p pg";
pub(super) const OFFSET: &str = "offset pageoffset skip startindex startat startposition firstresult resultoffset";
/// These are as often a time or a place.
pub(super) const VAGUE_OFFSET: &str = "start from";
pub(super) const SIZE: &str = "perpage pagesize limit pagelimit pagelen pagelength maxresults maxitems maxrecords \
    itemsperpage resultsperpage hitsperpage count size rows top take first max num ps";
pub(super) const CURSOR: &str = "cursor startcursor pagecursor nextcursor aftercursor pagetoken nextpagetoken \
    nexttoken paginationtoken continuationtoken continuation continue marker nextmarker pagingtoken scrollid \
    exclusivestartkey";
/// These take a cursor only if the reply has one for them.
pub(super) const VAGUE_CURSOR: &str = "after pageafter next nextpage bookmark startkey token page offset start from";
pub(super) const AFTER_ITEM: &str = "startingafter startafter afterid after pageafter sinceid";

pub(super) const NEXT_CURSOR: &str = "nextcursor nextpagetoken nexttoken nextpagecursor endcursor aftercursor \
    nextcontinuationtoken continuationtoken paginationtoken nextmarker nextpageoffset nextoffset nextstart nextpage \
    nextkey nextpagekey nextstartkey lastevaluatedkey";
pub(super) const NEXT_URL: &str =
    "nextpageurl nextpageuri nextpagelink nexturl nexturi nextlink odatanextlink nexthref nextrecordsurl";
pub(super) const MORE: &str =
    "hasmore hasnext hasnextpage hasmoreitems hasmoreresults moreresults moreavailable more istruncated";
pub(super) const LAST: &str = "islast islastpage";
pub(super) const TOTAL: &str =
    "totalcount totalresults totalitems totalelements totalrecords totalentries totalsize total";
/// These are as often a price or a number of bytes.
pub(super) const VAGUE_TOTAL: &str = "total totalsize count";
pub(super) const TOTAL_PAGES: &str = "totalpages pagecount numpages nbpages lastpage pages";
/// How many items there are: on the page with some APIs, and in all with others.
pub(super) const COUNT: &str = "count resultcount itemcount size";

pub(super) const LIST: &str =
    "items data results records rows entries values value resources elements content hits list";
/// Objects that are about a list, and not part of it.
pub(super) const ENVELOPE: &str =
    "meta metadata responsemetadata paging pagination pageinfo page links cursor cursors info next";

/// A reply with one of these is one thing, and a list in it is a list of its parts.
pub(super) const OWN: &str = "id name title text";

/// A POST with one of these in its name or path asks for something, and so can be sent again for the next page.
pub(super) const READING: &str = "search query list scroll find filter fetch get browse lookup scan";
/// The arguments of a search for nearest neighbours, which ranks everything and so has no last page worth reaching.
pub(super) const NEAREST: &str = "vector embedding topk scorethreshold";

/// Whether an argument of this name counts items, and not pages.
pub(crate) fn is_offset_name(name: &str) -> bool {
    is_in(OFFSET, &plain(name))
}

pub(super) fn may_ask_for_page(name: &str) -> bool {
    let name = plain(name);
    [PAGE, VAGUE_PAGE, OFFSET, VAGUE_OFFSET, SIZE, CURSOR, VAGUE_CURSOR, AFTER_ITEM]
        .into_iter()
        .any(|names| is_in(names, &name))
}
