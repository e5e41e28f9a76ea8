//! The everyday names of columns, best first, in lower case and without spaces or punctuation.

pub(crate) const TIME: &str = "time timestamp datetime querytime searchtime eventtime eventtimestamp ts searchedat \
    createdat created occurredat loggedat clicktime clickedat timeutc timestamputc timestampms unixtime epoch when \
    servertime requesttime zeit zeitstempel uhrzeit heure hora 时间 時間 시간";
pub(crate) const DATE: &str = "date day searchdate eventdate datadate querydate dt datum fecha 日期 日付 날짜";
pub(crate) const USER: &str = "user userid uid customerid customer username memberid accountid shopperid personid authenticatedusertoken \
    benutzer nutzer utilisateur usuario 用户 用户id 사용자";
/// What stands in for a user who has not signed in.
pub(crate) const CLIENT: &str = "clientid visitorid userpseudoid anonid anonymousid distinctid visitor cookieid cookie \
    deviceid usertoken client ip ipaddress clientip remoteaddr";
pub(crate) const SESSION: &str = "session sessionid visitid gasessionid sid sessionkey idvisit sitzung 会话";
pub(crate) const QUERY: &str = "query searchterm searchquery userquery querytext searchterms searchtext searchphrase \
    searchstring searchkeyword searchkeywords keyword keywords queries topqueries q term terms phrase querystring \
    search searchedfor häufigstesuchanfragen requêteslesplusfréquentes consultasprincipales 上位のクエリ suchbegriff suchanfrage requête recherche consulta búsqueda 查询 查询词 搜索词 关键词 検索キーワード 검색어";
pub(crate) const QUERY_ID: &str = "queryid searchid";
pub(crate) const DOC: &str = "doc docid document documentid clickeddoc clickeddocid clickedurl clickurl clickeditem \
    clickeditemid clickedproduct clickedproductid clickedsku clickedresult clickedid clicksid clicksurl productid productuid itemid \
    objectid sku asin resultid resulturl articleid contentid listingid producturl docurl url link href landingpage \
    pageurl pagepath product item result artikel artikelnummer produit producto 链接 商品id";
/// A page of results if it is a number, and otherwise a document.
pub(crate) const PAGE: &str = "page toppages path";
pub(crate) const TITLE: &str = "title doctitle documenttitle producttitle productname itemname itemtitle pagetitle \
    resulttitle clickedtitle titel titre título 标题 제목";
pub(crate) const SITE: &str = "site brand domain host section manufacturer vendor marke marque";
/// The sites that are brands.
pub(crate) const BRAND: &str = "brand brands gbrand itembrand manufacturer vendor marke marque";
pub(crate) const RANK: &str = "rank position clickrank clickposition itemrank resultrank resultposition pos ordinal";
pub(crate) const COUNT: &str =
    "count frequency freq weight searches totalsearches totaluniquesearches searchcount eventcount cnt anzahl";
/// How many people an aggregated row stands for.
pub(crate) const PEOPLE: &str = "users totalusers activeusers uniqueusers distinctusers usercount numusers people visitors \
    uniquevisitors";
/// Yes or no; or, where there is no other column for it, the document.
pub(crate) const CLICKED: &str = "clicked isclicked isclick wasclicked click";
/// Of two periods that Search Console compares, the later one is read.
pub(crate) const CLICKS: &str = "clicks clickcount numclicks totalclicks urlclicks klicks clics クリック数 \
    last7daysclicks last28daysclicks last3monthsclicks last6monthsclicks";
pub(crate) const IMPRESSIONS: &str = "impressions impressionen impresiones 表示回数 \
    last7daysimpressions last28daysimpressions last3monthsimpressions last6monthsimpressions";
/// How many results a search found. `hits` is not here, since reports also call searches that.
pub(crate) const RESULTS: &str = "numresults resultcount resultscount numberofresults totalresults resultstotal nbhits \
    numhits totalhits hitstotal numfound resultsfound nresults nbresults searchresultcount searchresultscount \
    searchresults results treffer trefferanzahl";
/// The event if its value is plainly one, and otherwise perhaps a type of product.
pub(crate) const TYPE: &str = "type kind";
pub(crate) const DWELL: &str =
    "dwell dwelltime dwells dwellsec dwellsecs dwellseconds dwelltimes dwelltimeseconds timeonpage";
pub(crate) const DWELL_MS: &str = "dwellms dwelltimems dwellmillis";
pub(crate) const EVENT: &str = "event eventtype eventname action actionname actiontype eventaction interaction";
pub(crate) const COLLECTION: &str = "collection vertical category department productcategory itemcategory kategorie";
pub(crate) const AGENT: &str = "agent useragent httpuseragent ua";

/// Whether a site's own property of an event is the count of results.
pub(crate) fn is_of_results(name: &str) -> bool {
    RESULTS.split(' ').any(|known| {
        known.bytes().eq(name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase()))
    })
}

/// A name as it is compared: `" User_ID"` and `"userId"` are both `userid`.
pub(crate) fn fold(name: &str) -> String {
    session2vec_text::normalise(name).chars().filter(|c| c.is_alphanumeric()).collect()
}
