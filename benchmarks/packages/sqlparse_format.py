"""Splits, parses and indents SQL statements."""

import hashlib
import sys

import sqlparse

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1
QUERY = """select c.name, count(*) as n, case when sum(o.total) > {0} then 'big' else 'small' end as size
from customers c left join (select * from orders where year in (2020, {0})) o on o.customer = c.id -- recent
where c.city like 'A%' and (c.age between 18 and {0} or c.vip) group by c.name having count(*) > 2 order by n desc;
"""
digest = hashlib.sha256()
for turn in range(28 * SCALE):
    script = "".join(QUERY.format(turn + n) for n in range(10))
    digest.update(sqlparse.format(script, reindent=True, keyword_case="upper", strip_comments=True).encode())
print(digest.hexdigest())
