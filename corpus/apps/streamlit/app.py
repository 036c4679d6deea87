import time

import streamlit as st

st.title("Orders")
region = st.sidebar.selectbox("Region", ["North", "South", "East"])
name = st.text_input("Customer")
with st.popover("Options"):
    st.checkbox("Include returns")
with st.expander("Help"):
    st.write("Pick a region, then compute.")


@st.dialog("Order details")
def details():
    st.text_input("Note")


if st.button("Details"):
    details()
a, b = st.tabs(["Summary", "Raw"])
a.write(f"Region is {region}")
b.write("No rows")
if st.button("Compute"):
    with st.spinner("Working"):
        time.sleep(1)
    st.success(f"Total for {name} in {region}: 42")
