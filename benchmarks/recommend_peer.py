"""The paper's formula in DuckDB, on a table in memory. Runs in the peers' environment."""

import json
import sys
import time

import duckdb

path, questions = sys.argv[1], json.loads(sys.argv[2])
columns = sorted({field for field, _ in questions} | {name for _, context in questions for name in context})
database = duckdb.connect()
normalised = ", ".join(f"lower(trim({column})) AS {column}" for column in columns)
database.execute(f"CREATE TABLE records AS SELECT {normalised} FROM read_csv(?, all_varchar = true)", [path])

seconds = []
for field, context in questions * 5:
    select = f"""SELECT {field}, count(*) / sum(count(*)) OVER () AS score FROM records
        WHERE {" AND ".join(f"{name} = ?" for name in context)}
        GROUP BY {field} QUALIFY {field} IS NOT NULL ORDER BY score DESC LIMIT 5"""
    start = time.perf_counter()
    assert database.execute(select, list(context.values())).fetchall()
    seconds.append(time.perf_counter() - start)
print(json.dumps(seconds[len(questions) :]))
