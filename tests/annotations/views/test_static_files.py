import gzip

SCRIPT = "/static/qgeval/screens.js"


def content(response):
    return b"".join(response.streaming_content)


def test_a_script_is_sent_compressed_and_is_not_sent_again_while_unchanged(client, db):
    plain = content(client.get(SCRIPT))
    response = client.get(SCRIPT, headers={"Accept-Encoding": "gzip"})
    compressed = content(response)
    assert gzip.decompress(compressed) == plain
    assert len(compressed) < len(plain) / 2
    assert "ETag" not in response
    again = client.get(SCRIPT, headers={"If-Modified-Since": response["Last-Modified"]})
    assert again.status_code == 304
