//! What APIs call the parts of paging. Names are compared in lower case, without their separators.

use planwire_value::{Path, Segment, text::words};

pub fn of(path: &Path) -> Vec<&str> {
    path.0
        .iter()
        .filter_map(|segment| if let Segment::Key(key) = segment { Some(key.as_str()) } else { None })
        .collect()
}

pub fn plain(name: &str) -> String {
    words(name).concat()
}

pub fn last(path: &Path) -> String {
    of(path).last().map(|name| plain(name)).unwrap_or_default()
}

/// The place of `name` among `names`, which are listed best first.
pub fn rank(names: &str, name: &str) -> Option<usize> {
    names.split(' ').position(|listed| listed == name)
}

pub fn is_in(names: &str, name: &str) -> bool {
    rank(names, name).is_some()
}

pub const PAGE: &str = "page pagenumber pagenum pageno pagenr pageindex currentpage";
/// These count pages only beside a total.
pub const VAGUE_PAGE: &str = "p pg";
pub const OFFSET: &str = "offset pageoffset skip startindex startat startposition firstresult resultoffset";
/// These are as often a time or a place.
pub const VAGUE_OFFSET: &str = "start from";
pub const SIZE: &str = "perpage pagesize limit pagelimit pagelen pagelength maxresults maxitems maxrecords \
    itemsperpage resultsperpage hitsperpage count size rows top take first max num ps";
pub const CURSOR: &str = "cursor startcursor pagecursor nextcursor aftercursor pagetoken nextpagetoken \
    nexttoken paginationtoken continuationtoken continuation continue marker nextmarker pagingtoken scrollid \
    exclusivestartkey";
/// These take a cursor only if the reply has one for them.
pub const VAGUE_CURSOR: &str = "after pageafter next nextpage bookmark startkey token page offset start from";
pub const AFTER_ITEM: &str = "startingafter startafter afterid after pageafter sinceid";

pub const NEXT_CURSOR: &str = "nextcursor nextpagetoken nexttoken nextpagecursor endcursor aftercursor \
    nextcontinuationtoken continuationtoken paginationtoken nextmarker nextpageoffset nextoffset nextstart nextpage \
    nextkey nextpagekey nextstartkey lastevaluatedkey";
pub const NEXT_URL: &str =
    "nextpageurl nextpageuri nextpagelink nexturl nexturi nextlink odatanextlink nexthref nextrecordsurl";
pub const MORE: &str =
    "hasmore hasnext hasnextpage hasmoreitems hasmoreresults moreresults moreavailable more istruncated";
pub const LAST: &str = "islast islastpage";
pub const TOTAL: &str = "totalcount totalresults totalitems totalelements totalrecords totalentries totalsize total";
/// These are as often a price or a number of bytes.
pub const VAGUE_TOTAL: &str = "total totalsize count";
pub const TOTAL_PAGES: &str = "totalpages pagecount numpages nbpages lastpage pages";
/// How many items there are: on the page with some APIs, and in all with others.
pub const COUNT: &str = "count resultcount itemcount size";

pub const LIST: &str = "items data results records rows entries values value resources elements content hits list";
/// Objects that are about a list, and not part of it.
pub const ENVELOPE: &str =
    "meta metadata responsemetadata paging pagination pageinfo page links cursor cursors info next";

/// A reply with one of these is one thing, and a list in it is a list of its parts.
pub const OWN: &str = "id name title text";

/// A POST with one of these in its name or path asks for something, and so can be sent again for the next page.
pub const READING: &str = "search query list scroll find filter fetch get browse lookup scan";
/// The arguments of a search for nearest neighbours, which ranks everything and so has no last page worth reaching.
pub const NEAREST: &str = "vector embedding topk scorethreshold";

/// Whether an argument of this name counts items, and not pages.
pub fn is_offset_name(name: &str) -> bool {
    is_in(OFFSET, &plain(name))
}

pub fn may_ask_for_page(name: &str) -> bool {
    let name = plain(name);
    [PAGE, VAGUE_PAGE, OFFSET, VAGUE_OFFSET, SIZE, CURSOR, VAGUE_CURSOR, AFTER_ITEM]
        .into_iter()
        .any(|names| is_in(names, &name))
}
