"""The baseline: the least that Streamlit can do.

One control, or with ?chat=1, a streamed chat.
"""

import streamlit as st

if "chat" not in st.query_params:
    st.html(
        f"<p class='shown'>{st.segmented_control('Strategy', ['None', 'Trim'])}</p>"
    )
elif question := st.chat_input():
    from openai import OpenAI

    client = st.cache_resource(lambda: OpenAI())()
    st.chat_message("user").write(question)
    events = client.responses.create(
        model="any", input=[{"role": "user", "content": question}], stream=True
    )
    st.chat_message("assistant").write_stream(
        e.delta for e in events if e.type == "response.output_text.delta"
    )
