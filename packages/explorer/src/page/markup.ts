export const MARKUP = `
<header>
  <h1>Varve <span>explorer</span></h1>
  <form id="open">
    <input id="location" aria-label="Table URL" placeholder="https://example.org/tables/readings" spellcheck="false" required />
    <button type="submit">Open</button>
  </form>
</header>
<p id="error" role="alert" hidden></p>
<p id="loading" role="status" hidden>Loading…</p>
<p id="welcome">Give the URL of a Delta table or a Parquet file. It is read here in the browser, straight from its web server.</p>
<main hidden>
  <aside>
    <section>
      <h2>Schema</h2>
      <dl id="schema"></dl>
    </section>
    <section class="versioned">
      <h2>History</h2>
      <ol id="history"></ol>
    </section>
  </aside>
  <section id="controls">
    <label for="version" class="versioned">Version</label>
    <input id="version" class="versioned" type="range" step="1" />
    <output id="version-number" class="versioned" for="version"></output>
    <form id="filter">
      <label for="where">Where</label>
      <input id="where" placeholder="A Spark SQL condition" spellcheck="false" />
      <button type="submit">Filter</button>
    </form>
  </section>
  <section id="files">
    <div class="heading">
      <h2 id="parts-title"></h2>
      <select id="x" aria-label="Horizontal column"></select>
      <select id="y" aria-label="Vertical column"></select>
      <p id="file-summary" role="status"></p>
    </div>
    <svg id="plot" viewBox="0 0 900 330" role="img" aria-label="Each file's bounds on two columns"></svg>
    <details id="list"><summary>List</summary><div class="scroll"><table id="parts"></table></div></details>
  </section>
  <section id="data">
    <div class="heading">
      <h2>Rows</h2>
      <p id="row-summary"></p>
    </div>
    <div class="scroll"><table id="rows"></table></div>
  </section>
  <section id="commit" class="versioned">
    <details id="changes">
      <summary>What this commit changed</summary>
      <dl id="facts"></dl>
      <p id="changed-summary"></p>
      <div class="scroll"><table id="changed"></table></div>
    </details>
  </section>
</main>
<dialog id="cell"><form method="dialog"><h2 id="cell-name"></h2><button type="submit">Close</button></form><pre id="cell-text"></pre></dialog>
`;
