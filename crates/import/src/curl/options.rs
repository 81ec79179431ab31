//! curl's options, by what an import does with them.

#[rustfmt::skip]
const SHORT: [(char, &str); 33] = [
    ('X', "request"), ('H', "header"), ('d', "data"), ('F', "form"), ('u', "user"), ('b', "cookie"), ('G', "get"),
    ('I', "head"), ('A', "user-agent"), ('e', "referer"), ('T', "upload-file"), ('r', "range"), ('x', "proxy"),
    ('U', "proxy-user"), ('E', "cert"), ('K', "config"), ('k', "insecure"), ('n', "netrc"), ('o', "output"),
    ('w', "write-out"), ('m', "max-time"), ('c', "cookie-jar"), ('D', "dump-header"), ('C', "continue-at"),
    ('y', "speed-time"), ('Y', "speed-limit"), ('z', "time-cond"), ('L', "location"), ('g', "globoff"), (':', "next"),
    ('P', "ftp-port"), ('Q', "quote"), ('t', "telnet-option"),
];

/// In each list, `=` ends an option that takes a value. These make the request.
const READ: &str = "request= url= url-query= header= data= data-ascii= data-binary= data-raw= data-urlencode= json= \
    form= form-string= user= oauth2-bearer= cookie= user-agent= referer= upload-file= range= get head globoff next";

/// These steer curl itself, and leave the request as it is.
const HARMLESS: &str = "output= output-dir= write-out= max-time= connect-timeout= cookie-jar= dump-header= speed-time= \
    speed-limit= retry= retry-delay= retry-max-time= max-redirs= limit-rate= max-filesize= proto= proto-redir= trace= \
    trace-ascii= stderr= noproxy= keepalive-time= expect100-timeout= etag-save= parallel-max= rate= libcurl= tls-max= \
    location location-trusted compressed silent show-error verbose include show-headers fail fail-with-body fail-early \
    basic progress-bar progress-meter buffer keepalive clobber remote-name remote-name-all remote-header-name \
    remote-time create-dirs remove-on-error retry-all-errors retry-connrefused parallel disable styled-output \
    trace-time ipv4 ipv6 http1.0 http1.1 http2 http2-prior-knowledge http3 tlsv1 tlsv1.0 tlsv1.1 tlsv1.2 tlsv1.3 ssl \
    ssl-reqd ssl-no-revoke ssl-revoke-best-effort tcp-nodelay";

/// The other options that take a value, which must not be mistaken for the URL.
const OTHERS: &str = "abstract-unix-socket= alt-svc= aws-sigv4= cacert= capath= cert= cert-type= ciphers= config= \
    connect-to= continue-at= crlfile= curves= delegation= dns-interface= dns-servers= doh-url= engine= etag-compare= \
    ftp-port= hsts= interface= key= key-type= krb= local-port= login-options= netrc-file= pass= pinnedpubkey= preproxy= \
    proto-default= proxy= proxy-cacert= proxy-capath= proxy-cert= proxy-header= proxy-key= proxy-pass= proxy-user= \
    proxy1.0= quote= request-target= resolve= service-name= socks4= socks4a= socks5= socks5-hostname= telnet-option= \
    time-cond= tls13-ciphers= tlsauthtype= tlspassword= tlsuser= unix-socket= variable= expand-url= expand-data= \
    expand-header= expand-json=";

fn entry(list: &'static str, option: &str) -> Option<&'static str> {
    list.split(' ').find(|entry| entry.strip_suffix('=').unwrap_or(entry) == option)
}

/// `None` for a letter that takes no value, and leaves the request as it is.
pub(super) fn long_name(letter: char) -> Option<&'static str> {
    SHORT.iter().find(|(short, _)| *short == letter).map(|(_, name)| *name)
}

pub(super) fn takes_value(option: &str) -> bool {
    [READ, HARMLESS, OTHERS].into_iter().find_map(|list| entry(list, option)).is_some_and(|entry| entry.ends_with('='))
}

pub(super) fn is_harmless(option: &str) -> bool {
    entry(HARMLESS, option.strip_prefix("no-").unwrap_or(option)).is_some()
}
