"""Write the Mesa Alta suite in other words and in other languages, beside the mesa.json of the folder given.

The requests are model-written. Those in other languages are held out of tuning.
The layers, steps and accepted answers are those of mesa.json.
"""

import json
import sys
from pathlib import Path

from answers import write_suite

# Each calls one layer, category value or field by another word than the data's.
OTHER_WORDS = (
    "Draw a quarter-mile buffer around every transit stop.",
    "gimme 200 ft around the green spaces",
    "List the permits with a project cost of more than $250,000.",
    "which streets have cycle paths",
    "I need the bus stops that are no more than 300 yards from a public open space.",
    "Which stretches of road run through a park?",
    "Build ward boundaries by merging the neighborhoods.",
    "turn the green areas into points pls",
    "How many building permits fall in each community?",
    "Calculate the acreage of each green space in a new column.",
    "whats the total dollar amount of all the permits",
    "For every construction application, record how far the closest bus stop is, in metres.",
    "Map a 1.5 km radius around each firehouse.",
    "Trim the road network to council district 2.",
    "any teardown permits within 500 ft of a bus stop? show me those",
    "Pull the permits located in heritage neighborhoods.",
    "Remove all land within 400 m of a bus stop from the community polygons.",
    "photovoltaic permit count for each neighborhood",
    "Which green spaces are over a mile from the nearest library?",
    "Attach the housing statistics to the neighborhoods and return those where the typical lease is below $1,100.",
    "just the 5 biggest open spaces",
    "What is the combined length of the roadways, in miles?",
    "Total the ridership of the sheltered stops in each neighborhood.",
    "cut the streets down to only the bits within 250m of a municipal building",
    "Identify bus stops without a shelter that lie within half a mile of a center for the elderly.",
    "how many miles of bike lane we got in ward 5",
    "Show the portions of the historic neighborhoods that are farther than 600 m from a park with a kids' play area.",
    "Using the housing table, compute empty homes as a percentage of housing units for each neighborhood "
    "and map the ones above 12 percent.",
    "neighborhoods w/ 4 or more permits for ground-up construction",
    "Where do the one-kilometre zones around libraries overlap the one-kilometre zones around aquatic centers?",
    "Find permits that are within 300 m of a major thoroughfare yet more than 500 m from every park.",
    "ok so take the covered stops in district 4 and put a 350 yard circle round each",
    "What is the total valuation of renovation permits in council district 1?",
    "Rank the neighborhoods by residents per square mile, taking the number of residents from the housing table, "
    "and keep the six densest.",
    "which historic neighborhoods dont have a fire hall in them",
    "Buffer the main streets by 100 yards, dissolve the result, and report its area in hectares.",
)

# French, German, Spanish, Italian, Portuguese and Dutch in turn.
LANGUAGES = (
    "Trace une zone tampon d'un quart de mile autour de chaque arrêt de bus.",
    "mach mir mal 200 Fuß um die Parks rum",
    "Enumera los permisos valorados en más de 250.000 dólares.",
    "quali strade hanno la corsia ciclabile",
    "Preciso dos pontos de ônibus que ficam a no máximo 300 jardas de um parque.",
    "Welke straatsegmenten lopen door een park?",
    "Crée les limites des circonscriptions municipales en fusionnant les quartiers.",
    "mach aus den Parks bitte Punkte",
    "¿Cuántos permisos de obra hay en cada barrio?",
    "Calcola la superficie in acri di ogni parco in una nuova colonna.",
    "qual o valor total de todos os alvarás",
    "Noteer voor elke vergunning hoe ver de dichtstbijzijnde bushalte is, in meters.",
    "Cartographie un rayon de 1,5 km autour de chaque caserne de pompiers.",
    "Schneide die Straßenachsen auf den Ratsbezirk 2 zu.",
    "hay permisos de demolición a 500 pies o menos de una parada de autobús? muéstramelos",
    "Estrai i permessi che si trovano nei quartieri storici.",
    "Remova dos polígonos dos bairros toda a área a até 400 m de um ponto de ônibus.",
    "aantal vergunningen voor zonnepanelen per buurt",
    "Quels parcs se trouvent à plus d'un mile de la bibliothèque la plus proche ?",
    "Verknüpfe die Wohnungsstatistik mit den Stadtvierteln und gib die aus, "
    "in denen die Medianmiete unter 1.100 $ liegt.",
    "solo los 5 parques más grandes",
    "Qual è la lunghezza complessiva della rete stradale, in miglia?",
    "Some a média diária de embarques dos pontos de ônibus com abrigo em cada bairro.",
    "knip de straten bij tot alleen de stukken binnen 250m van een gemeentelijke voorziening",
    "Repère les arrêts de bus sans abri situés à un demi-mile au plus d'un centre pour seniors.",
    "wie viele Meilen Radweg haben wir in Bezirk 5",
    "Muestra las partes de los barrios históricos que quedan a más de 600 m de un parque con juegos infantiles.",
    "Usando la tabella delle abitazioni, calcola per ogni quartiere la percentuale di alloggi vuoti sul totale "
    "degli alloggi e mostra sulla mappa quelli sopra il 12 per cento.",
    "bairros c/ 4 ou mais alvarás de construção nova",
    "Waar overlappen de zones van één kilometer rond bibliotheken met de zones van één kilometer rond zwembaden?",
    "Trouve les permis situés à 300 m au plus d'une artère mais à plus de 500 m de tout parc.",
    "ok nimm die Haltestellen mit Wartehäuschen in Bezirk 4 und zieh um jede einen Kreis mit 350 Yard Radius",
    "¿Cuál es el valor total de los permisos de reforma en el distrito municipal 1?",
    "Ordina i quartieri per abitanti per miglio quadrato, prendendo la popolazione dalla tabella delle abitazioni, "
    "e tieni i sei più densi.",
    "quais bairros históricos não têm quartel de bombeiros",
    "Maak een buffer van 100 yard rond de hoofdwegen, voeg het resultaat samen en geef de oppervlakte in hectare.",
)

OUT = Path(sys.argv[1])
mesa = json.loads((OUT / "mesa.json").read_text(encoding="utf-8"))
for name, prefix, prompts in (("mesa_other_words", "MW", OTHER_WORDS), ("mesa_languages", "ML", LANGUAGES)):
    cases = [
        (prompt, " ".join(case["steps"]), *case["accept"]) for prompt, case in zip(prompts, mesa["cases"], strict=True)
    ]
    write_suite(OUT / f"{name}.json", {"name": name, "layers": mesa["layers"]}, prefix, cases)
