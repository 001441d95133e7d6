import { type CorpusName, corpusPath, corpusSets } from "../corpus.ts";

for (const name of Object.keys(corpusSets) as CorpusName[]) console.log(await corpusPath(name));
