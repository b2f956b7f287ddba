//! `lru_cache`'s wrapper. Invariant: a key is hashed once a call. A bounded cache maps keys to links of a ring, from the
//! least recently used on; a link that is out of the ring has no neighbours, since the function may clear the cache.

use super::{bind, callable};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members = definitions![new, invoke, bind, cache_info, cache_clear, reduce, copy, deep_copy];
    let spec = ClassSpec::of::<CachedFunction>("functools._lru_cache_wrapper").sealed().weak().with_dict();
    module.add_class(cx, Class::builtin(cx, spec, members));
}

#[object]
struct CachedFunction {
    #[immutable]
    function: Value,
    /// Negative if there is none.
    #[immutable]
    limit: i64,
    #[immutable]
    is_typed: bool,
    #[immutable]
    info_class: Value,
    cache: Dict,
    /// The link of the ring that holds nothing.
    ring: CacheLink,
    hits: i64,
    misses: i64,
}

sidewinder_core::builtin_handles!(CachedFunction "functools._lru_cache_wrapper");

#[object]
struct CacheLink {
    older: Option<CacheLink>,
    newer: Option<CacheLink>,
    #[immutable]
    key: Value,
    #[immutable]
    hash: i64,
    #[immutable]
    result: Value,
}

#[traced]
impl CacheLink {
    fn empty_ring() -> CacheLink {
        let ring = CacheLink::new(None, None, NONE, 0, NONE);
        ring.set_older(Some(ring));
        ring.set_newer(Some(ring));
        ring
    }

    /// Says whether it was in a ring.
    fn unlink(self) -> bool {
        let (Some(older), Some(newer)) = (self.older(), self.newer()) else { return false };
        older.set_newer(Some(newer));
        newer.set_older(Some(older));
        self.set_older(None);
        self.set_newer(None);
        true
    }

    fn make_newest(self, ring: CacheLink) {
        let Some(newest) = ring.older() else { unreachable!("a ring keeps its empty link") };
        newest.set_newer(Some(self));
        self.set_older(Some(newest));
        self.set_newer(Some(ring));
        ring.set_older(Some(self));
    }
}

#[builtin(static_method, name = "__new__")]
fn new(
    cx: Cx,
    class: Class,
    #[named] user_function: Value,
    #[named] maxsize: Value,
    #[named] typed: bool,
    #[named] cache_info_type: Value,
) -> Result<CachedFunction> {
    let function = callable(user_function)?;
    let limit = match maxsize {
        NONE => -1,
        _ if class_of(maxsize).special(Name::Index).is_some() => to_index(cx, maxsize)?.max(0),
        _ => return Err(Type::TypeError.error("maxsize should be integer or None")),
    };
    let (record, ring) = (record_for::<CachedFunction>(class)?, CacheLink::empty_ring());
    Ok(CachedFunction::new_as(record, function, limit, typed, cache_info_type, Dict::empty(), ring, 0, 0))
}

#[traced]
fn key_for(wrapper: CachedFunction, args: Args, keywords: Keywords) -> Value {
    if wrapper.is_typed() || keywords.names.is_some() {
        full_key(wrapper, args, keywords)
    } else if args.len() == 1 && (args.get(0).int().is_some() || Str::exactly(args.get(0)).is_some()) {
        args.get(0)
    } else {
        Tuple::from_args(args).value()
    }
}

#[residual(writes())]
fn full_key(wrapper: CachedFunction, args: Args, keywords: Keywords) -> Value {
    let (mut parts, named): (Vec<Value>, _) = (args.iter().collect(), keywords.to_vec());
    // An object that no argument can be marks where the keywords begin.
    parts.extend((!named.is_empty()).then(|| vm().extension_or("mark of keywords", Instance::new).value()));
    parts.extend(named.iter().flat_map(|&(name, value)| [name.value(), value]));
    if wrapper.is_typed() {
        parts.extend(keywords.args.iter().skip(1).map(|argument| class_of(argument).value()));
    }
    Tuple::new(&parts).value()
}

#[builtin(traced, name = "__call__")]
fn invoke(cx: Cx, this: CachedFunction, args: Args, keywords: Keywords) -> Result<Value> {
    let all = keywords.args.slice(1, keywords.args.len() - 1);
    if this.limit() == 0 {
        this.set_misses(this.misses() + 1);
        return call(cx, this.function(), all, keywords.names);
    }
    let key = key_for(this, args, keywords);
    let (mut found, mut hash) = (this.cache().try_get(key), None);
    if found == UNDECIDED {
        let computed = hash_of(cx, key)?;
        found = this.cache().get_hashed(cx, key, computed)?;
        hash = Some(computed);
    }
    if found.is_null() {
        this.set_misses(this.misses() + 1);
        let result = call(cx, this.function(), all, keywords.names)?;
        remember(cx, this, key, hash, result)?;
        return Ok(result);
    }
    this.set_hits(this.hits() + 1);
    if this.limit() < 0 {
        return Ok(found);
    }
    let Some(link) = CacheLink::of(found) else { unreachable!("a bounded cache has links") };
    if link.unlink() {
        link.make_newest(this.ring());
    }
    Ok(link.result())
}

/// `hash` is `None` if computing it again runs no Python code.
#[residual]
fn remember(cx: Cx, wrapper: CachedFunction, key: Value, hash: Option<i64>, result: Value) -> Result<()> {
    let hash = if let Some(hash) = hash { hash } else { hash_of(cx, key)? };
    if wrapper.limit() < 0 {
        return wrapper.cache().insert_hashed(cx, key, hash, result);
    } else if !wrapper.cache().get_hashed(cx, key, hash)?.is_null() {
        // The function has called itself with the same arguments.
        return Ok(());
    }
    let (cache, ring) = (wrapper.cache(), wrapper.ring());
    if let Some(oldest) = ring.newer().filter(|&oldest| oldest != ring && cache.length() as i64 >= wrapper.limit()) {
        oldest.unlink();
        cache.remove_hashed(cx, oldest.key(), oldest.hash())?;
    }
    let link = CacheLink::new(None, None, key, hash, result);
    cache.insert_hashed(cx, key, hash, link.value()).map(|()| link.make_newest(ring))
}

#[builtin]
fn cache_info(cx: Cx, this: CachedFunction) -> Result<Value> {
    let limit = if this.limit() < 0 { NONE } else { from_i64(this.limit()) };
    let fields = vec![from_i64(this.hits()), from_i64(this.misses()), limit, from_length(this.cache().length())];
    call_with(cx, this.info_class(), fields, Vec::new())
}

#[builtin]
fn cache_clear(this: CachedFunction) {
    while let Some(oldest) = this.ring().newer().filter(|&oldest| oldest != this.ring()) {
        oldest.unlink();
    }
    this.set_cache(Dict::empty());
    this.set_ring(CacheLink::empty_ring());
    this.set_hits(0);
    this.set_misses(0);
}

#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: CachedFunction) -> Result<Value> {
    get_attribute(cx, this.value(), Name::QualifiedName.str())
}

#[builtin(name = "__copy__")]
fn copy(this: CachedFunction) -> CachedFunction {
    this
}

#[builtin(name = "__deepcopy__")]
fn deep_copy(this: CachedFunction, _memo: Value) -> CachedFunction {
    this
}
