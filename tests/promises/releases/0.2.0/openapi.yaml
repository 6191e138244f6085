# The parts between "begin generated" and "end generated" come from the field tables.
# To renew them, build and run: build/bin/warpmilld --openapi > openapi.yaml
openapi: 3.1.0
info:
  title: warpmill
  version: "1"
  description: >-
    Solves scientific problems on a GPU, or on a tuned CPU path. POST a problem, and get the result or a job to poll.
    Clients must ignore members and error codes that they do not know.
servers:
  - url: http://127.0.0.1:8080
security:
  - token: []
  - {}
tags:
  - {name: run, description: Start a job}
  - {name: jobs, description: "Follow, read and remove jobs"}
  - {name: data, description: "Store a file once, for any number of jobs to name by its href"}
  - {name: server, description: What the server offers and how it is}
paths:
  # begin generated: run paths
  /v1/run/aggregation:
    post:
      operationId: "runAggregation"
      summary: "Filament growth through time (amyloid, actin, linear polymers), with every length resolved"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "concentrations"
          in: "query"
          description: "the state at time 0: free monomer, then each length from 2; required unless monomer is given"
          schema: {"$ref": "#/components/schemas/Href", "x-unit": "M", "x-main": true}
        -
          name: "monomer"
          in: "query"
          description: "free monomer at time 0, in place of the first concentration; a list here, or in any rate constant, is a sweep"
          schema: {"anyOf": [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}], "x-unit": "M"}
        -
          name: "max_length"
          in: "query"
          description: "a length N past which no filament grows; left out, N grows as the filaments do"
          schema: {"type": "integer", "minimum": 2, "maximum": 4194304}
        -
          name: "k_n"
          in: "query"
          description: "primary nucleation"
          schema:
            anyOf: [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}]
            x-unit: "M^(1-n_c)/s"
        -
          name: "k_2"
          in: "query"
          description: "secondary nucleation, on filament mass"
          schema: {"anyOf": [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}], "x-unit": "M^(-n_2)/s"}
        -
          name: "k_plus"
          in: "query"
          description: "elongation, at each of a filament's two ends"
          schema: {"anyOf": [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}], "x-unit": "1/(M s)"}
        -
          name: "k_off"
          in: "query"
          description: "dissociation, at each end"
          schema: {"anyOf": [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}], "x-unit": "1/s"}
        -
          name: "k_minus"
          in: "query"
          description: "fragmentation, at each bond"
          schema: {"anyOf": [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}], "x-unit": "1/s"}
        -
          name: "k_join"
          in: "query"
          description: "joining of filaments, for each ordered pair"
          schema: {"anyOf": [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}], "x-unit": "1/(M s)"}
        -
          name: "saturation"
          in: "query"
          description: "the monomer concentration that halves secondary nucleation"
          schema: {"anyOf": [{"type": "number", "exclusiveMinimum": 0}, {"$ref": "#/components/schemas/Href"}], "x-unit": "M"}
        -
          name: "n_c"
          in: "query"
          description: "the shortest filament, and the order of primary nucleation"
          schema: {"type": "integer", "minimum": 2, "maximum": 20}
        -
          name: "n_2"
          in: "query"
          description: "the order of secondary nucleation"
          schema: {"type": "integer", "minimum": 1, "maximum": 20}
        -
          name: "t_end"
          in: "query"
          description: "the last time; required unless times is given"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "samples"
          in: "query"
          description: "how many evenly spaced times, from 0 to t_end"
          schema: {"type": "integer", "minimum": 2, "maximum": 100000}
        -
          name: "times"
          in: "query"
          description: "times that never fall, in place of t_end and samples"
          schema: {"$ref": "#/components/schemas/Href", "x-unit": "s"}
        -
          name: "keep"
          in: "query"
          description: "which whole distributions to return"
          schema: {"type": "string", "enum": ["none", "final", "all"]}
        -
          name: "tolerance"
          in: "query"
          description: "relative error of the answer, not of one step"
          schema: {"type": "number", "minimum": 1.0e-08, "maximum": 0.01}
        -
          name: "method"
          in: "query"
          description: "changes the time taken, not the accuracy; auto turns implicit when the kinetics are stiff"
          schema: {"type": "string", "enum": ["auto", "explicit", "implicit"]}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/AggregationInput"}
            example: {"monomer": 1.0e-5, "k_n": 0.5, "k_plus": 1000, "k_minus": 2.0e-5, "t_end": 3000, "samples": 11}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/AggregationForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/aggregation-rates:
    post:
      operationId: "runAggregationRates"
      summary: "The rate of change of every filament length, for one concentration vector or a batch"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "concentrations"
          in: "query"
          description: "free monomer, then each length from 2; one vector, or one in each row"
          schema: {"$ref": "#/components/schemas/Href", "x-unit": "M", "x-main": true}
        -
          name: "k_n"
          in: "query"
          description: "primary nucleation"
          schema: {"type": "number", "minimum": 0, "x-unit": "M^(1-n_c)/s"}
        -
          name: "k_2"
          in: "query"
          description: "secondary nucleation, on filament mass"
          schema: {"type": "number", "minimum": 0, "x-unit": "M^(-n_2)/s"}
        -
          name: "k_plus"
          in: "query"
          description: "elongation, at each of a filament's two ends"
          schema: {"type": "number", "minimum": 0, "x-unit": "1/(M s)"}
        -
          name: "k_off"
          in: "query"
          description: "dissociation, at each end"
          schema: {"type": "number", "minimum": 0, "x-unit": "1/s"}
        -
          name: "k_minus"
          in: "query"
          description: "fragmentation, at each bond"
          schema: {"type": "number", "minimum": 0, "x-unit": "1/s"}
        -
          name: "k_join"
          in: "query"
          description: "joining of filaments, for each ordered pair"
          schema: {"type": "number", "minimum": 0, "x-unit": "1/(M s)"}
        -
          name: "saturation"
          in: "query"
          description: "the monomer concentration that halves secondary nucleation"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "M"}
        -
          name: "n_c"
          in: "query"
          description: "the shortest filament, and the order of primary nucleation"
          schema: {"type": "integer", "minimum": 2, "maximum": 20}
        -
          name: "n_2"
          in: "query"
          description: "the order of secondary nucleation"
          schema: {"type": "integer", "minimum": 1, "maximum": 20}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/AggregationRatesInput"}
            example: {"concentrations": [2, 3, 5, 7], "k_n": 1, "k_plus": 10, "k_minus": 100}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/AggregationRatesForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/cavity:
    post:
      operationId: "runCavity"
      summary: "Steady incompressible flow in a square: through a box, or under a sliding lid"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "geometry"
          in: "query"
          description: "box: in by a gap in the right wall, out by one in the floor; lid: the unit square, with its top sliding"
          schema: {"type": "string", "enum": ["box", "lid"]}
        -
          name: "scale"
          in: "query"
          description: "the grid has about 32 times this many points each way; lid takes up to 128"
          schema: {"type": "integer", "minimum": 1, "maximum": 1024}
        -
          name: "reynolds"
          in: "query"
          description: "box: stable to 3.7, and potential flow if left out; lid: up to 500 times scale, and 100 if left out"
          schema: {"type": "number", "minimum": 0, "maximum": 10000}
        -
          name: "tolerance"
          in: "query"
          description: "relative size of a step at which to stop; 0 never stops early"
          schema: {"type": "number", "minimum": 0, "maximum": 1}
        -
          name: "max_iterations"
          in: "query"
          description: "iterations after which to stop regardless; if left out there is no limit, or 100000 with a tolerance of 0"
          schema: {"type": "integer", "minimum": 1, "maximum": 1000000000}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/CavityInput"}
            example: {"geometry": "lid", "scale": 2, "reynolds": 400}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/CavityForm"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/conduction:
    post:
      operationId: "runConduction"
      summary: "Heat, electric fields or diffusion in a part of several materials, from a drawing or a scan"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "image"
          in: "query"
          description: "a drawing or a scan, with a whole-number label in each cell. A colour is the label 0xRRGGBB, and a grey is its level"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "materials"
          in: "query"
          description: "a row for each label of the image: a solid, a material that is held, or a fluid"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "conductivity"
          in: "query"
          description: "of each cell, in place of image and materials"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "source"
          in: "query"
          description: "with conductivity: what is made in each unit of volume, as one number or an array; left out, 0"
          schema: {"anyOf": [{"type": "number"}, {"$ref": "#/components/schemas/Href"}]}
        -
          name: "capacity"
          in: "query"
          description: "with conductivity: for each unit of volume, as one number or an array; required in time"
          schema: {"anyOf": [{"type": "number", "exclusiveMinimum": 0}, {"$ref": "#/components/schemas/Href"}]}
        -
          name: "spacing"
          in: "query"
          description: "the size of a cell: one number, or one for each axis in the array's order, which ends with x"
          schema: {"anyOf": [{"type": "number", "exclusiveMinimum": 0}, {"$ref": "#/components/schemas/Href"}]}
        -
          name: "sides"
          in: "query"
          description: "a row for each side that is not insulated"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "effective"
          in: "query"
          description: "hold the two sides of this axis at 1 and 0, and report the conductivity of the whole"
          schema: {"type": "string", "enum": ["x", "y", "z", "all"]}
        -
          name: "t_end"
          in: "query"
          description: "the last time; without this or times, the job is steady"
          schema: {"type": "number", "exclusiveMinimum": 0, "maximum": 1.0e+200}
        -
          name: "samples"
          in: "query"
          description: "how many evenly spaced times, from 0 to t_end"
          schema: {"type": "integer", "minimum": 2, "maximum": 1000000}
        -
          name: "times"
          in: "query"
          description: "times that never fall, in place of t_end and samples"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "initial"
          in: "query"
          description: "the field at time 0, as one number or an array; required in time"
          schema: {"anyOf": [{"type": "number"}, {"$ref": "#/components/schemas/Href"}]}
        -
          name: "tolerance"
          in: "query"
          description: "the field is right to 10 times this, as a share of its range; left out, 1e-6, or 1e-4 in time"
          schema: {"type": "number", "minimum": 1.0e-10, "maximum": 0.1}
        - {"name": "flux", "in": "query", "description": "also return the flux", "schema": {"type": "boolean"}}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/ConductionInput"}
            example: {"image": [[0, 0, 0, 0, 0, 0], [0, 1, 1, 1, 1, 0], [0, 1, 2, 2, 1, 0], [0, 0, 0, 0, 0, 0]], "materials": [{"label": 0, "name": "board", "conductivity": 0.3}, {"label": 1, "name": "copper", "conductivity": 400}, {"label": 2, "name": "chip", "conductivity": 150, "source": 2.0e+7}], "sides": [{"side": "bottom", "held": 20}, {"side": "top", "h": 25, "ambient": 20}], "spacing": 0.001}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/ConductionForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/convolve:
    post:
      operationId: "runConvolve"
      summary: "A grid convolved with a small kernel, once or many times: a blur, a derivative or a diffusion"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "grid"
          in: "query"
          description: "the values to convolve"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "kernel"
          in: "query"
          description: "weights, with sides of 1 to 63; flipped, and not normalised; the mean of 3 by 3 if left out"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "mode"
          in: "query"
          description: "what lies beyond the edge, as in scipy.ndimage"
          schema: {"type": "string", "enum": ["reflect", "mirror", "nearest", "wrap", "constant"]}
        -
          name: "cval"
          in: "query"
          description: "the value beyond the edge, for the mode constant"
          schema: {"type": "number"}
        -
          name: "steps"
          in: "query"
          description: "how many times to convolve"
          schema: {"type": "integer", "minimum": 1, "maximum": 10000000}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/ConvolveInput"}
            example: {"grid": [[0, 0, 0], [0, 16, 0], [0, 0, 0]], "kernel": [[0, 0.25, 0], [0.25, 0, 0.25], [0, 0.25, 0]], "mode": "constant", "steps": 2}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/ConvolveForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/fit:
    post:
      operationId: "runFit"
      summary: "The constants of your own model that best explain measured curves, with their errors"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "model"
          in: "query"
          description: "as for ode; it may have no states, and only := formulas of time"
          schema: {"type": "string", "contentMediaType": "text/plain", "x-main": true}
        -
          name: "data"
          in: "query"
          description: "the readings. With observe, each other column is a curve; without, each names a state or a formula that was observed, its standard deviation as NAME_sd, or a constant that was varied"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "observe"
          in: "query"
          description: "for a plate: what in the model each column of data measures"
          schema: {"type": "string"}
        -
          name: "curves"
          in: "query"
          description: "for a plate: a row for each curve to use, and a column for each constant that differs between them; left out, all"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "unknowns"
          in: "query"
          description: "a row for each constant to find, with its bounds"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "starts"
          in: "query"
          description: "how many first guesses to go down from; all but one are spread over the bounds"
          schema: {"type": "integer", "minimum": 1, "maximum": 1000000}
        -
          name: "seed"
          in: "query"
          description: "picks the spread of the starts"
          schema: {"type": "integer", "minimum": 0}
        -
          name: "t_start"
          in: "query"
          description: "the time of the model's starting values"
          schema: {"type": "number", "minimum": -1.0e+200, "maximum": 1.0e+200}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/FitInput"}
            example: {"model": "A -> B; k*A\nA = 1; B = 0; k = 1", "data": {"time": [0.5, 1, 2, 3, 5, 8], "A": [4.1, 3.3, 2.3, 1.5, 0.65, 0.22]}, "unknowns": {"name": ["A", "k"], "low": [0.1, 0.01], "high": [100, 10]}, "starts": 8}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/FitForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/mandelbrot:
    post:
      operationId: "runMandelbrot"
      summary: "Escape counts over a view of the Mandelbrot set"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "center_re"
          in: "query"
          description: "real part of the view's middle"
          schema: {"type": "number", "minimum": -1000, "maximum": 1000}
        -
          name: "center_im"
          in: "query"
          description: "its imaginary part, which rises towards row 0"
          schema: {"type": "number", "minimum": -1000, "maximum": 1000}
        -
          name: "span"
          in: "query"
          description: "the view's width; at least 2^-50 for each column"
          schema: {"type": "number", "exclusiveMinimum": 0, "maximum": 1000}
        -
          name: "columns"
          in: "query"
          description: "pixels across"
          schema: {"type": "integer", "minimum": 1, "maximum": 65536}
        -
          name: "rows"
          in: "query"
          description: "pixels down; as columns if left out"
          schema: {"type": "integer", "minimum": 1, "maximum": 65536}
        -
          name: "max_iterations"
          in: "query"
          description: "iterations after which a point counts as inside"
          schema: {"type": "integer", "minimum": 1, "maximum": 1000000000}
        -
          name: "method"
          in: "query"
          description: "subdivide fills rectangles whose border has one count, and can miss a speck"
          schema: {"type": "string", "enum": ["exact", "subdivide"]}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/MandelbrotInput"}
            example: {"center_re": -0.745, "center_im": 0.113, "span": 0.02, "columns": 512}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/MandelbrotForm"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/nbody:
    post:
      operationId: "runNbody"
      summary: "Newtonian gravity among point masses: their field and their orbits, directly or by a tree"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "positions"
          in: "query"
          description: "a row for each body: x, y and z, or x and y in a plane; as a table it may hold their masses and velocities too"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "masses"
          in: "query"
          description: "one for each body; all 1 if left out"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "velocities"
          in: "query"
          description: "shaped as positions; all 0 if left out"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "g"
          in: "query"
          description: "the gravitational constant, in the units of the rest"
          schema: {"type": "number", "exclusiveMinimum": 0}
        -
          name: "softening"
          in: "query"
          description: "Plummer's length, whose square is added to that of each distance"
          schema: {"type": "number", "minimum": 0}
        -
          name: "method"
          in: "query"
          description: "auto is direct up to 10000 bodies"
          schema: {"type": "string", "enum": ["auto", "direct", "barnes_hut"]}
        -
          name: "theta"
          in: "query"
          description: "the tree's opening angle; smaller is more accurate"
          schema: {"type": "number", "minimum": 0, "maximum": 1}
        -
          name: "steps"
          in: "query"
          description: "of leapfrog; 0 gives the field of the bodies as they stand"
          schema: {"type": "integer", "minimum": 0, "maximum": 1000000000}
        -
          name: "dt"
          in: "query"
          description: "a step's time, required with steps; not 0, and negative to run backwards"
          schema: {"type": "number"}
        -
          name: "save_every"
          in: "query"
          description: "steps between the trajectory's frames; 0 keeps none"
          schema: {"type": "integer", "minimum": 0}
        -
          name: "max_energy_error"
          in: "query"
          description: "the job fails if energy moves by over this share of the initial kinetic energy plus the size of the potential one"
          schema: {"type": "number", "exclusiveMinimum": 0}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/NbodyInput"}
            example: {"positions": [[-0.5, 0], [0.5, 0]], "velocities": [[0, -0.7], [0, 0.7]], "dt": 0.01, "steps": 500, "save_every": 10}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/NbodyForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/ode:
    post:
      operationId: "runOde"
      summary: "Your own reaction network or differential equations, as text or SBML, for one set of constants or millions"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "model"
          in: "query"
          description: "reactions, differential equations and events, as text in a subset of Antimony or as SBML"
          schema: {"type": "string", "contentMediaType": "text/plain", "x-main": true}
        -
          name: "parameters"
          in: "query"
          description: "a row for each set; each column names a constant or a state, and replaces its value at the start"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "t_end"
          in: "query"
          description: "the last time; required unless times is given"
          schema: {"type": "number", "minimum": -1.0e+200, "maximum": 1.0e+200}
        -
          name: "samples"
          in: "query"
          description: "how many evenly spaced times, from t_start to t_end"
          schema: {"type": "integer", "minimum": 2, "maximum": 1000000}
        -
          name: "times"
          in: "query"
          description: "times that never fall, in place of t_end and samples"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "t_start"
          in: "query"
          description: "the time of the starting values"
          schema: {"type": "number", "minimum": -1.0e+200, "maximum": 1.0e+200}
        -
          name: "outputs"
          in: "query"
          description: "names of anything in the model, or amount(S) or concentration(S) of a species; left out, every state"
          schema: {"type": "string"}
        -
          name: "sets"
          in: "query"
          description: "how many sets to draw; left out, one, or the rows of parameters"
          schema: {"type": "integer", "minimum": 1, "maximum": 100000000}
        -
          name: "seed"
          in: "query"
          description: "set k's draws depend only on this and on k"
          schema: {"type": "integer", "minimum": 0}
        -
          name: "keep"
          in: "query"
          description: "final leaves out values and series; summary gives their mean and quantiles in their place"
          schema: {"type": "string", "enum": ["all", "final", "summary"]}
        -
          name: "tolerance"
          in: "query"
          description: "each state is right to 100 times this, as a share of the largest size that it reaches"
          schema: {"type": "number", "minimum": 1.0e-12, "maximum": 0.01}
        -
          name: "method"
          in: "query"
          description: "changes the time taken, not the accuracy; auto turns implicit while a set is stiff"
          schema: {"type": "string", "enum": ["auto", "explicit", "implicit"]}
        -
          name: "on_failure"
          in: "query"
          description: "whether a set that blows up or cannot go on fails the job, or is left out"
          schema: {"type": "string", "enum": ["fail", "skip"]}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/OdeInput"}
            example: {"model": "S + I -> 2 I; beta*S*I\nI -> R; gamma*I\nS = 990; I = 10; R = 0\nbeta = 3e-4; gamma = 0.1", "t_end": 160, "samples": 41}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/OdeForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/poisson:
    post:
      operationId: "runPoisson"
      summary: "Poisson's equation on a rectangle: a potential, a steady temperature or a pressure"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "grid"
          in: "query"
          description: "held values and first guess, at least 3 by 3; zeros if only source is given"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "source"
          in: "query"
          description: "right-hand side, shaped as grid"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "fixed"
          in: "query"
          description: "true or non-zero holds the cell at its value in grid"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "insulated"
          in: "query"
          description: "sides that nothing flows across: any of top, bottom, left and right, in a list or joined by commas"
          schema: {"type": "string"}
        -
          name: "spacing"
          in: "query"
          description: "distance between cells"
          schema: {"type": "number", "exclusiveMinimum": 0}
        -
          name: "method"
          in: "query"
          description: "multigrid takes about ten iterations at any size; jacobi is the textbook loop, to the bit"
          schema: {"type": "string", "enum": ["multigrid", "jacobi"]}
        -
          name: "tolerance"
          in: "query"
          description: "relative residual to reach, with an error under 50 times this share of the answer's range; 0 never stops early"
          schema: {"type": "number", "minimum": 0, "maximum": 1}
        -
          name: "max_iterations"
          in: "query"
          description: "iterations after which to stop regardless; if left out there is no limit, or 100000 with a tolerance of 0"
          schema: {"type": "integer", "minimum": 0, "maximum": 1000000000}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/PoissonInput"}
            example: {"grid": [[100, 100, 100, 100], [0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]], "tolerance": 1.0e-10}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/PoissonForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/resample:
    post:
      operationId: "runResample"
      summary: "A grid resized, or bent into a disc"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "grid"
          in: "query"
          description: "the source"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "mapping"
          in: "query"
          description: "resize covers the same rectangle; disc makes each row a spoke, clockwise from the right"
          schema: {"type": "string", "enum": ["resize", "disc"]}
        -
          name: "rows"
          in: "query"
          description: "of the output; if left out, in proportion to columns, or for a disc equal to it"
          schema: {"type": "integer", "minimum": 1, "maximum": 1048576}
        -
          name: "columns"
          in: "query"
          description: "of the output, likewise; a disc with neither is twice as wide as the source"
          schema: {"type": "integer", "minimum": 1, "maximum": 1048576}
        -
          name: "method"
          in: "query"
          description: "area keeps the mean, and is the one for shrinking; a disc takes only linear"
          schema: {"type": "string", "enum": ["nearest", "linear", "area"]}
        - {"name": "fill", "in": "query", "description": "the value outside the disc", "schema": {"type": "number"}}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/ResampleInput"}
            example: {"grid": [[0, 1], [2, 3]], "rows": 4}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/ResampleForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/sandpile:
    post:
      operationId: "runSandpile"
      summary: "The abelian sandpile, exactly: a grid stabilised, a heap on a plane, or a grid's identity"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "grid"
          in: "query"
          description: "grains in each cell, at most 2^36 in all; those that cross an edge are lost"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "grains"
          in: "query"
          description: "in place of grid: this many on one cell of an empty, unbounded plane"
          schema: {"type": "integer", "minimum": 0, "maximum": 1073741824}
        -
          name: "identity"
          in: "query"
          description: "in place of grid: the identity of the sandpile group of rows by columns"
          schema: {"type": "boolean"}
        -
          name: "rows"
          in: "query"
          description: "of the identity"
          schema: {"type": "integer", "minimum": 1, "maximum": 16384}
        -
          name: "columns"
          in: "query"
          description: "of the identity; as rows if left out"
          schema: {"type": "integer", "minimum": 1, "maximum": 16384}
        -
          name: "odometer"
          in: "query"
          description: "also return how often each cell toppled; not with identity"
          schema: {"type": "boolean"}
      requestBody:
        content:
          application/json: {"schema": {"$ref": "#/components/schemas/SandpileInput"}, "example": {"grains": 30000}}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/SandpileForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/scan:
    post:
      operationId: "runScan"
      summary: "Sums, minima or maxima of many arrays at once, whole or running, whatever their lengths"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "values"
          in: "query"
          description: "one segment, or a segment in each row; in JSON, rows may differ in length"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "offsets"
          in: "query"
          description: "cuts 1-D values into segments: from 0 to their number, never falling"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "op"
          in: "query"
          description: "how values combine"
          schema: {"type": "string", "enum": ["sum", "min", "max"]}
        -
          name: "mode"
          in: "query"
          description: "a result for each segment; or for each value, of its segment so far, with or without it"
          schema: {"type": "string", "enum": ["reduce", "inclusive", "exclusive"]}
        -
          name: "reverse"
          in: "query"
          description: "scan from each segment's end"
          schema: {"type": "boolean"}
        -
          name: "initial"
          in: "query"
          description: "combined once into every result; if left out, a value that changes nothing"
          schema: {"type": "number"}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/ScanInput"}
            example: {"values": [[1, 2, 3], [], [4, 5]], "mode": "inclusive", "reverse": true}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/ScanForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/stencil:
    post:
      operationId: "runStencil"
      summary: "Your own rule on grids of 1 to 3 dimensions: reaction-diffusion, waves, automata, or sums over arrays"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "rule"
          in: "query"
          description: "formulas of each cell and its neighbours, such as u' = laplacian(u), next u = u[0, 1] or m := sum(u)"
          schema: {"type": "string", "contentMediaType": "text/plain"}
        -
          name: "grid"
          in: "query"
          description: "the start of the first field that evolves; in a rule with none, the grid called grid"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "grids"
          in: "query"
          description: "grids of one shape, by their names in the rule: starts of fields, coefficients and masks"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "shape"
          in: "query"
          description: "the cells along each of 1 to 3 axes, which end with x; required if no grid is sent"
          schema: {"anyOf": [{"type": "integer", "minimum": 1, "maximum": 536870912}, {"$ref": "#/components/schemas/Href"}]}
        -
          name: "spacing"
          in: "query"
          description: "the distance between cells"
          schema: {"type": "number", "minimum": 1.0e-100, "maximum": 1.0e+100}
        -
          name: "mode"
          in: "query"
          description: "what lies beyond the edge: reflect, mirror, nearest, wrap or constant, as in scipy.ndimage; one word, or one for each axis; left out, reflect"
          schema: {"type": "string"}
        -
          name: "cval"
          in: "query"
          description: "the value beyond the edge, for the mode constant"
          schema: {"type": "number"}
        -
          name: "steps"
          in: "query"
          description: "how many steps a rule of next takes"
          schema: {"type": "integer", "minimum": 0, "maximum": 1000000000000}
        -
          name: "t_end"
          in: "query"
          description: "the last time; required for a rule of rates, such as u' = laplacian(u)"
          schema: {"type": "number", "minimum": 1.0e-200, "maximum": 1.0e+200}
        -
          name: "tolerance"
          in: "query"
          description: "without dt, each field is right to 10 times this, as a share of the largest size that it reaches"
          schema: {"type": "number", "minimum": 1.0e-12, "maximum": 0.01}
        -
          name: "dt"
          in: "query"
          description: "take Euler's steps of this length, in place of steps that are chosen"
          schema: {"type": "number", "minimum": 1.0e-200, "maximum": 1.0e+200}
        -
          name: "frames"
          in: "query"
          description: "keep so many states, evenly from the start to the end, both included"
          schema: {"type": "integer", "minimum": 0, "maximum": 1000000}
        -
          name: "outputs"
          in: "query"
          description: "names of fields and := grids; left out, the fields that evolve, or with none, every := that is no total"
          schema: {"type": "string"}
        -
          name: "dtype"
          in: "query"
          description: "of the results, and of each operation unless steps are chosen"
          schema: {"type": "string", "enum": ["float64", "float32"]}
        -
          name: "seed"
          in: "query"
          description: "for uniform and normal"
          schema: {"type": "integer", "minimum": 0}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/StencilInput"}
            example: {"rule": "u' = 0.16*laplacian(u) - u*v^2 + F*(1 - u)\nv' = 0.08*laplacian(v) + u*v^2 - (F + k)*v\nF = 0.035; k = 0.06\nu = 1; v = piecewise(uniform(0, 1), abs(x - 32) < 5 && abs(y - 32) < 5, 0)\nmass := sum(v)", "shape": [64, 64], "mode": "wrap", "t_end": 1500, "dt": 1, "frames": 16, "outputs": "v"}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/StencilForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/tsp:
    post:
      operationId: "runTsp"
      summary: "The shortest route through every city, with a proof or a lower bound"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "distances"
          in: "query"
          description: "n by n, at least 0, with rows as origins; a missing cell, or 1e15 or more, forbids that way; the diagonal is ignored; required unless coordinates is given"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "coordinates"
          in: "query"
          description: "the places, n by 2 or n by 3; beside distances they give only the names and the map"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "metric"
          in: "query"
          description: "the distance between coordinates; by default a TSPLIB file's own, haversine for latitudes, and else euclidean"
          schema:
            type: "string"
            enum:
              - "euclidean"
              - "manhattan"
              - "chebyshev"
              - "haversine"
              - "euc_2d"
              - "euc_3d"
              - "man_2d"
              - "man_3d"
              - "max_2d"
              - "max_3d"
              - "ceil_2d"
              - "att"
              - "geo"
        -
          name: "start"
          in: "query"
          description: "the first city, by name or counting from 0; by default any for a path, and 0 for a closed tour"
          schema: {"anyOf": [{"type": "integer", "minimum": 0}, {"type": "string"}]}
        -
          name: "end"
          in: "query"
          description: "the last city of a path, likewise; by default any"
          schema: {"anyOf": [{"type": "integer", "minimum": 0}, {"type": "string"}]}
        -
          name: "closed"
          in: "query"
          description: "whether the route returns to its first city; by default it does, unless end is given and is not start"
          schema: {"type": "boolean"}
        -
          name: "method"
          in: "query"
          description: "heuristic improves a route and bounds it; exact then searches until it has a proof; auto is exact up to 30 cities, and above that searches within a budget"
          schema: {"type": "string", "enum": ["auto", "exact", "heuristic"]}
        -
          name: "effort"
          in: "query"
          description: "multiplies the budgets of work; by default 1, or unlimited with a time_limit unless the method is exact"
          schema: {"type": "number", "exclusiveMinimum": 0, "maximum": 1000000}
        -
          name: "time_limit"
          in: "query"
          description: "stop then, with the best route so far"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "seed"
          in: "query"
          description: "for the heuristic's random changes"
          schema: {"type": "integer", "minimum": 0}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/TspInput"}
            example: {"distances": [[0, 12.5, 30, 21], [14, 0, 9, 17], [28, 8, 0, 11], [20, 25, 13, 0]]}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/TspForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  /v1/run/vrp:
    post:
      operationId: "runVrp"
      summary: "A fleet's day: which vehicle serves which stops, in what order and when"
      tags: ["run"]
      parameters:
        - {"$ref": "#/components/parameters/Prefer"}
        - {"$ref": "#/components/parameters/IdempotencyKey"}
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "device"
          in: "query"
          description: "auto (the default), cpu, cuda or cuda:N"
          schema: {"type": "string"}
        -
          name: "priority"
          in: "query"
          description: "higher runs first, among your own jobs"
          schema: {"type": "integer", "minimum": -100, "maximum": 100, "default": 0}
        -
          name: "timeout"
          in: "query"
          description: "running time after which the job fails; the server's own limit still applies"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "label"
          in: "query"
          description: "up to 200 bytes of your own, by which jobs can be listed, cancelled and deleted together"
          schema: {"type": "string"}
        -
          name: "keep_for"
          in: "query"
          description: "how long the job is kept once it has ended; by default, and at most, the server's --keep"
          schema: {"type": "number", "minimum": 1, "x-unit": "s"}
        -
          name: "keep_request"
          in: "query"
          description: "keep this request, of up to 64 KiB, as long as the job, and give it at /v1/jobs/{id}/request"
          schema: {"type": "boolean"}
        -
          name: "header"
          in: "query"
          description: "whether CSV files begin with a header row; by default that is told from each file"
          schema: {"type": "boolean"}
        -
          name: "decimal"
          in: "query"
          description: "the decimal mark of CSV files, in which the other may then group thousands; by default that is told from each file"
          schema: {"type": "string", "enum": ["point", "comma"]}
        -
          name: "rename"
          in: "query"
          description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside"
          schema: {"type": "string"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        -
          name: "stops"
          in: "query"
          description: "a row for each depot and stop, in which a blank cell is the default, and which needs no coordinates beside a matrix; or a VRPLIB or Solomon file"
          schema: {"$ref": "#/components/schemas/Href", "x-main": true}
        -
          name: "vehicles"
          in: "query"
          description: "how many alike vehicles start and end at the first row of stops; by default as many as are useful"
          schema: {"type": "integer", "minimum": 1}
        -
          name: "capacity"
          in: "query"
          description: "the most load that each of those carries; by default there is no limit"
          schema: {"type": "number", "minimum": 0}
        -
          name: "fleet"
          in: "query"
          description: "in place of vehicles and capacity, a row for each kind of vehicle"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "distances"
          in: "query"
          description: "a matrix in the order of stops, with rows as origins; a missing cell, or 1e15 or more, forbids that way; a router's reply fills durations too; by default from the coordinates"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "durations"
          in: "query"
          description: "likewise, the travel times, which serve as the distances too if there are none; by default from the distances and speed"
          schema: {"$ref": "#/components/schemas/Href"}
        -
          name: "speed"
          in: "query"
          description: "the distance for each unit of time, by default 1; with latitudes it is in km/h, times are minutes, and it is required if there are times and no durations"
          schema: {"type": "number", "minimum": 1.0e-06, "maximum": 1000000000000}
        -
          name: "rounding"
          in: "query"
          description: "of each distance from x and y; tenths cuts it down to one decimal; for a VRPLIB or Solomon file the default is tenths with time windows, and otherwise nearest"
          schema: {"type": "string", "enum": ["none", "nearest", "tenths"]}
        -
          name: "balance"
          in: "query"
          description: "adds this much cost for each unit of the longest route's duration"
          schema: {"type": "number", "minimum": 0, "maximum": 1000000000000}
        -
          name: "unserved"
          in: "query"
          description: "if a required stop is left out, the job fails; with allow it serves as many as it can, and warns"
          schema: {"type": "string", "enum": ["fail", "allow"]}
        -
          name: "effort"
          in: "query"
          description: "multiplies the budget of work; by default 1, or unlimited with a time_limit"
          schema: {"type": "number", "exclusiveMinimum": 0, "maximum": 1000000}
        -
          name: "time_limit"
          in: "query"
          description: "stop then, with the best plan so far"
          schema: {"type": "number", "exclusiveMinimum": 0, "x-unit": "s"}
        -
          name: "seed"
          in: "query"
          description: "for the search's random changes"
          schema: {"type": "integer", "minimum": 0}
      requestBody:
        content:
          application/json:
            schema: {"$ref": "#/components/schemas/VrpInput"}
            example: {"stops": {"name": ["Depot", "Bakery", "Clinic", "Docks", "Farm", "Garage", "Hotel", "Inn", "Kiosk", "Library", "Market"], "x": [0, 4, 7, 9, 2, -3, -8, -6, -2, 3, 8], "y": [0, 6, 8, 2, 11, 7, 3, -4, -7, -5, -3], "load": [0, 3, 2, 6, 4, 3, 5, 4, 1, 2, 5]}, "capacity": 12, "effort": 0.02}
          multipart/form-data: {"schema": {"$ref": "#/components/schemas/VrpForm"}}
          application/octet-stream: {"schema": {"$ref": "#/components/schemas/File"}}
      responses:
        "200": {"$ref": "#/components/responses/Finished"}
        "202": {"$ref": "#/components/responses/Accepted"}
        default: {"$ref": "#/components/responses/Error"}
  # end generated
  /v1/jobs:
    get:
      operationId: listJobs
      summary: Jobs, newest first, without their results
      tags: [jobs]
      parameters:
        # begin generated: list options
        -
          name: "owner"
          in: "query"
          description: "whose jobs; by default the caller's. An administrator may give any name, * for all jobs, or a colon for those with no owner"
          schema: {"type": "string"}
        -
          name: "status"
          in: "query"
          description: "only jobs with this status"
          schema: {"type": "string", "enum": ["queued", "running", "succeeded", "failed", "cancelled"]}
        - {"name": "problem", "in": "query", "description": "only jobs of this problem", "schema": {"type": "string"}}
        - {"name": "label", "in": "query", "description": "only jobs with this label", "schema": {"type": "string"}}
        -
          name: "key"
          in: "query"
          description: "only the job that has this Idempotency-Key"
          schema: {"type": "string"}
        -
          name: "limit"
          in: "query"
          description: "items on a page, capped at 1000"
          schema: {"type": "integer", "minimum": 1, "default": 100}
        -
          name: "cursor"
          in: "query"
          description: "the member next of the page before"
          schema: {"type": "string"}
        # end generated
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema: {$ref: "#/components/schemas/JobPage"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteLabelledJobs
      summary: Cancels all the caller's jobs that have this label, then removes them and their results
      tags: [jobs]
      parameters:
        # begin generated: label options
        -
          name: "label"
          in: "query"
          description: "of the jobs to act on"
          required: true
          schema: {"type": "string"}
        # end generated
      responses:
        "200":
          description: How many jobs were removed
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Count"}
        default: {$ref: "#/components/responses/Error"}
  /v1/jobs/cancel:
    post:
      operationId: cancelLabelledJobs
      summary: Cancels all the caller's unfinished jobs that have this label, and answers once they have stopped
      tags: [jobs]
      parameters:
        # begin generated: label options
        -
          name: "label"
          in: "query"
          description: "of the jobs to act on"
          required: true
          schema: {"type": "string"}
        # end generated
      responses:
        "200":
          description: How many of them had not ended
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Count"}
        default: {$ref: "#/components/responses/Error"}
  /v1/jobs/{id}:
    parameters:
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJob
      summary: The job, whatever its status; with a wait, the moment it ends
      tags: [jobs]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        # begin generated: poll options
        -
          name: "wait"
          in: "query"
          description: "how long to hold the reply for the job's end, capped at 300; by default 2 on POST and 0 on GET"
          schema: {"type": "number", "minimum": 0, "x-unit": "s"}
        -
          name: "inline"
          in: "query"
          description: "arrays and tables with more cells are left out of a job's result, and only linked"
          schema: {"type": "integer", "minimum": 0, "default": 100000}
        # end generated
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteJob
      summary: Cancels the job, then removes it and its data
      tags: [jobs]
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Error"}
  /v1/jobs/{id}/cancel:
    post:
      operationId: cancelJob
      summary: The job, once it has stopped; harmless on one that has ended
      tags: [jobs]
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
  /v1/jobs/{id}/request:
    get:
      operationId: getRequest
      summary: The request that made the job, to show or to send again; 404 unless it had the option keep_request
      tags: [jobs]
      parameters:
        - $ref: "#/components/parameters/JobId"
      responses:
        "200":
          description: The request as it came
          content:
            application/json:
              schema: {$ref: "#/components/schemas/KeptRequest"}
        default: {$ref: "#/components/responses/Error"}
  /v1/jobs/{id}/result:
    get:
      operationId: getResult
      summary: The whole result; 409 until the job ends, and the job's own error if it failed or was cancelled
      tags: [jobs]
      parameters:
        - $ref: "#/components/parameters/JobId"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/Wait"
      responses:
        "200":
          description: Every output, with no array or table left out
          headers:
            Warpmill-Warnings: {$ref: "#/components/headers/Warnings"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Result"}
        default: {$ref: "#/components/responses/Error"}
  /v1/jobs/{id}/result/{array}.{format}:
    get:
      operationId: getArray
      summary: One array or table of the result, by the same rules
      tags: [jobs]
      parameters:
        - $ref: "#/components/parameters/JobId"
        - {name: array, in: path, required: true, schema: {type: string}}
        - {name: format, in: path, required: true, schema: {type: string, enum: [json, npy, csv, png, vti, geojson]}}
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/Wait"
      responses:
        "200":
          description: >-
            An array comes as JSON, NPY, CSV or PNG; its CSV has no header, and merges the leading axes of a 3-D or 4-D array.
            One that the job marks with `vti` also comes as VTK's XML image data, for ParaView.
            A table comes as JSON (an object of equal lists), as CSV with a header, and with latitudes as GeoJSON.
          headers:
            Warpmill-Warnings: {$ref: "#/components/headers/Warnings"}
          content:
            # Never sent. It comes first so that a generated client reads every format as bytes, and not NPY as text.
            application/octet-stream:
              schema: {type: string, format: binary}
            application/x-npy:
              schema: {$ref: "#/components/schemas/File"}
            text/csv:
              schema: {type: string}
            image/png:
              schema: {type: string, format: binary}
            application/x-vti:
              schema: {type: string, format: binary}
            application/json:
              schema: {type: [array, object], items: {}}
            application/geo+json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Error"}
  /v1/data:
    post:
      operationId: uploadData
      summary: Stores a file, and answers once it is on disk
      description: >-
        The body is the file by itself. A form, a Content-Encoding or an empty body is a 422; send a gzip file as it is.
        The file is not read until a job names it, and then with that job's options header, decimal and rename.
      tags: [data]
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {$ref: "#/components/schemas/File"}
      responses:
        "200":
          description: The caller had stored this file already. It is renewed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Data"}
        "201":
          description: Stored
          headers:
            Location: {description: Its href, schema: {type: string}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Data"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listData
      summary: The caller's stored data, in order of id
      tags: [data]
      parameters:
        # begin generated: page options
        -
          name: "limit"
          in: "query"
          description: "items on a page, capped at 1000"
          schema: {"type": "integer", "minimum": 1, "default": 100}
        -
          name: "cursor"
          in: "query"
          description: "the member next of the page before"
          schema: {"type": "string"}
        # end generated
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DataPage"}
        default: {$ref: "#/components/responses/Error"}
  /v1/data/{id}:
    parameters:
      - {name: id, in: path, required: true, description: The file's SHA-256 in lowercase hexadecimal, schema: {type: string}}
    get:
      operationId: getData
      summary: Whether the caller has stored this file, and until when; asking does not renew it
      tags: [data]
      responses:
        "200":
          description: What is known of the file, and not its content
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Data"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteData
      summary: Removes the file; unfinished jobs that name it can still read it
      tags: [data]
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Error"}
  /v1/usage:
    get:
      operationId: getUsage
      summary: The caller's jobs, added up; for an administrator, those of each owner
      tags: [jobs]
      responses:
        "200":
          description: In order of name. The caller has a row even with no jobs.
          content:
            application/json:
              schema:
                type: object
                required: [owners]
                properties:
                  owners: {type: array, items: {$ref: "#/components/schemas/Usage"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/problems:
    get:
      operationId: listProblems
      summary: The problems that this server solves
      tags: [server]
      responses:
        "200":
          description: Their names and summaries
          content:
            application/json:
              schema:
                type: object
                required: [problems]
                properties:
                  problems: {type: array, items: {$ref: "#/components/schemas/ProblemHeading"}}
        default: {$ref: "#/components/responses/Error"}
  /v1/problems/{problem}:
    get:
      operationId: getProblem
      summary: One problem's fields, with an example
      tags: [server]
      parameters:
        - {name: problem, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The problem
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Problem"}
        default: {$ref: "#/components/responses/Error"}
  /v1/devices:
    get:
      operationId: listDevices
      summary: The GPUs and the CPU, and how busy they are
      tags: [server]
      responses:
        "200":
          description: The devices
          content:
            application/json:
              schema:
                type: object
                required: [devices]
                properties:
                  devices: {type: array, items: {$ref: "#/components/schemas/Device"}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Counts of jobs and requests, their durations, and the load
      tags: [server]
      responses:
        "200":
          description: Prometheus's text format
          content:
            text/plain:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      operationId: getHealth
      security: []
      summary: 200 while the process is alive
      tags: [server]
      responses:
        "200": {$ref: "#/components/responses/Well"}
        default: {$ref: "#/components/responses/Error"}
  /readyz:
    get:
      operationId: getReadiness
      security: []
      summary: 200 unless the server is stopping, or without its store or device; a full queue is still ready
      tags: [server]
      responses:
        "200": {$ref: "#/components/responses/Well"}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      operationId: getDescription
      security: []
      summary: This document
      tags: [server]
      responses:
        "200":
          description: OpenAPI 3.1, as application/yaml
        default: {$ref: "#/components/responses/Error"}
  /openapi.json:
    get:
      operationId: getDescriptionAsJson
      security: []
      summary: This document, as JSON
      tags: [server]
      responses:
        "200":
          description: OpenAPI 3.1, as application/json
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed if the server has tokens. Each owner sees only their own jobs and data, and an administrator sees all jobs.
  parameters:
    JobId: {name: id, in: path, required: true, schema: {type: string}}
    Wait:
      name: wait
      in: query
      description: seconds to hold the reply for the job's end, capped at 300
      schema: {type: number, minimum: 0}
    Prefer:
      name: Prefer
      in: header
      description: "`wait=N` is the same as the option wait; `respond-async` without it is a wait of 0"
      schema: {type: string}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        A retry with the same key and the same fields returns the first request's job; other fields are a 422.
        Hrefs are compared as they are, and not by what they name.
        The key is freed when its job fails, is cancelled, is deleted or expires.
      schema: {type: string, minLength: 1, maxLength: 255}
  headers:
    Warnings:
      description: The codes of the job's warnings, joined by commas, on a reply that is not the job itself
      schema: {type: string}
  responses:
    Finished:
      description: >-
        The job succeeded within the wait. A request that accepts only NPY, CSV, PNG or VTI gets the main output array itself,
        and its wait defaults to 300.
      headers:
        Content-Location: {description: The job's address, schema: {type: string}}
        Warpmill-Warnings: {$ref: "#/components/headers/Warnings"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
        application/x-npy:
          schema: {$ref: "#/components/schemas/File"}
        text/csv:
          schema: {type: string}
        image/png:
          schema: {type: string, format: binary}
        application/x-vti:
          schema: {type: string, format: binary}
    Accepted:
      description: The job so far. It is on disk, and survives a power loss.
      headers:
        Location: {description: Where to poll, schema: {type: string}}
        Retry-After: {description: Seconds, schema: {type: integer}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    Job:
      description: The job
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Job"}
    Well:
      description: All is well
      content:
        application/json:
          schema: {type: object, properties: {status: {type: string}}}
    Error:
      description: A problem document (RFC 9457). Statuses 409, 429 and 503 come with Retry-After.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Error"}
  schemas:
    File:
      description: >-
        An array or a table as NPY, CSV or JSON, or a grid as PNG, TIFF or an ESRI ASCII grid; for tsp, also TSPLIB,
        GeoJSON or a router's reply. Any may be gzipped.
      type: string
      format: binary
    Href:
      description: >-
        What the server has already, in place of an array, a table, a list or a model. `/v1/data/{id}` is a stored file.
        `/v1/jobs/{id}/result/{name}`, with or without an ending, is an output of a job, and `/v1/jobs/{id}/result` is its
        main output. It may begin with a proxy's path prefix, and it may be the whole body, for the main field.
        The server fetches nothing, so a URL is a 422. An href to nothing, or to another owner's, is a 404 with `field`.
        A job that names an unfinished one stays queued until that ends, and fails with dependency_failed unless it succeeds.
      type: string
      format: uri-reference
      pattern: "^(/[!-.0-~]+)*/v1/(data/[0-9a-f]{64}|jobs/[!-.0-~]+/result(/[!-.0-~]+)?)$"
    Data:
      type: object
      required: [id, href, bytes, expires_at]
      properties:
        id: {type: string, description: The file's SHA-256 in lowercase hexadecimal}
        href: {$ref: "#/components/schemas/Href"}
        bytes: {type: integer}
        expires_at:
          type: [string, "null"]
          format: date-time
          description: The server's --keep after the last upload, or the last use by a job
    DataPage:
      type: object
      required: [data, next]
      properties:
        data: {type: array, items: {$ref: "#/components/schemas/Data"}}
        next: {type: [string, "null"], description: The cursor of the next page}
    Count:
      type: object
      required: [count]
      properties:
        count: {type: integer, minimum: 0}
    Error:
      type: object
      required: [title, status, code, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        code:
          type: string
          description: >-
            malformed (400); unauthorized (401); forbidden (403);
            not_found (404); method_not_allowed (405); not_ready (409); cancelled (410);
            too_large (413); invalid_input, exceeds_limit, no_device, key_reused, diverged, not_converged,
            no_tour, timeout, dependency_failed (422);
            queue_full (429); device_fault, internal (500); unavailable (503)
        field: {type: string, description: The field to blame}
        detail: {type: string}
        job: {type: string, description: "The job's id, if one was made"}
    Job:
      type: object
      required: [id, problem, status, progress, device, attempts, priority, created_at, input]
      properties:
        id: {type: string}
        owner: {type: [string, "null"], description: Its owner in the server's token file; null if it has none}
        label: {type: [string, "null"], description: The option label; null if none was given}
        problem: {type: string}
        status: {type: string, enum: [queued, running, succeeded, failed, cancelled]}
        progress: {type: number, minimum: 0, maximum: 1, description: Never falls within an attempt}
        device: {type: [string, "null"], description: "cpu or cuda:N, once it has started"}
        attempts: {type: integer}
        priority: {type: integer}
        created_at: {type: string, format: date-time}
        started_at: {type: [string, "null"], format: date-time}
        finished_at: {type: [string, "null"], format: date-time}
        expires_at: {type: [string, "null"], format: date-time}
        timing:
          type: object
          properties:
            queued_s: {type: number}
            run_s: {type: number}
        waiting_for:
          type: string
          description: >-
            What keeps a queued job from starting, if that is more than the jobs before it, such as another job's result
        live:
          type: object
          description: A few figures from a running job
          additionalProperties: {type: [number, "null"]}
        input:
          type: object
          description: >-
            Every scalar as read, with defaults filled in, and the `shape` of each array. A file also has `set_aside`,
            a list of what was not taken as data, and a table has `columns`, which gives the file's header for each of ours.
            While the job waits for another's result, this has only the fields that were given, with hrefs as texts.
          additionalProperties: true
        request_kept: {type: boolean, description: "True if /v1/jobs/{id}/request gives its request"}
        result: {$ref: "#/components/schemas/Result"}
        arrays:
          type: object
          description: Every output array, inline or not
          additionalProperties: {$ref: "#/components/schemas/ArrayLink"}
        tables:
          type: object
          description: Every output table, inline or not
          additionalProperties: {$ref: "#/components/schemas/TableLink"}
        warnings:
          type: array
          description: Beside every result. Limits of the request that cut the answer short, and input that had no effect
          items: {$ref: "#/components/schemas/Warning"}
        error: {$ref: "#/components/schemas/Error"}
    KeptRequest:
      type: object
      required: [query, content_type, content_encoding, body]
      properties:
        query: {type: string, description: "The query string, without its question mark"}
        content_type: {type: [string, "null"], description: The header Content-Type}
        content_encoding: {type: [string, "null"], description: The header Content-Encoding}
        body: {type: string, description: "The body's bytes, in base64"}
    Warning:
      type: object
      required: [code, detail, field]
      properties:
        code: {type: string, description: "not_converged, truncated or no_effect"}
        detail: {type: string}
        field: {type: string, description: The limit or the input concerned}
    TableLink:
      type: object
      required: [rows, columns, href]
      properties:
        rows: {type: integer}
        columns: {type: array, items: {type: string}}
        href: {type: string}
        main: {type: boolean, description: True if a request for a single file gets this table}
        picture: {type: boolean, description: True if it also comes as a PNG}
        summary: {type: boolean, description: True for a short table that holds the answer}
    ArrayLink:
      type: object
      required: [shape, dtype, href]
      properties:
        shape: {type: array, items: {type: integer}}
        dtype: {type: string, description: As NumPy names it}
        href: {type: string}
        main: {type: boolean, description: True for the one array that a request for a single file gets}
        vti: {type: boolean, description: "True for a grid in 2-D or 3-D, which also comes as .vti"}
        animation: {type: boolean, description: "True for frames, whose .png is an animation"}
        same_as: {type: string, description: "For a member of a group that is also the main array, the name of that"}
    JobPage:
      type: object
      required: [jobs, next]
      properties:
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
        next: {type: [string, "null"], description: The cursor of the next page}
    Usage:
      type: object
      required: [owner, queued, running, jobs, run_s, stored_bytes]
      properties:
        owner: {type: [string, "null"], description: As in a job}
        queued: {type: integer}
        running: {type: integer}
        jobs: {type: integer, description: "All that are still stored, whatever their status"}
        run_s: {type: number, description: "Seconds that those have run, the running ones included"}
        stored_bytes: {type: integer, description: "Their size, with the room kept for the results of unfinished ones"}
    ProblemHeading:
      type: object
      required: [name, summary]
      properties:
        name: {type: string}
        summary: {type: string}
    Problem:
      type: object
      required: [name, summary, input, output, example]
      properties:
        name: {type: string}
        summary: {type: string}
        input: {type: object, additionalProperties: true, description: JSON Schema}
        output: {type: object, additionalProperties: true, description: JSON Schema}
        example: {type: object, additionalProperties: true, description: A body that runs in milliseconds}
    Device:
      type: object
      required: [id, name, streams, busy, memory_total, memory_used]
      properties:
        id: {type: string, description: "cpu or cuda:N"}
        name: {type: string}
        streams: {type: integer, description: "CUDA streams, or CPU threads"}
        busy: {type: integer, description: Jobs running}
        memory_total: {type: integer, description: Bytes that jobs may take}
        memory_used: {type: integer, description: Bytes set aside for the jobs running}
    Result:
      type: object
      description: The outputs, as in the schema of the job's problem, such as TspOutput
      additionalProperties: true
    # begin generated: problem schemas
    AggregationInput:
      type: "object"
      properties:
        concentrations:
          description: "the state at time 0: free monomer, then each length from 2; required unless monomer is given"
          anyOf: [{"type": "array", "items": {"type": "number", "minimum": 0}}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "M"
          x-href: true
          x-main: true
        monomer:
          description: "free monomer at time 0, in place of the first concentration; a list here, or in any rate constant, is a sweep"
          anyOf:
            - {"type": "number", "minimum": 0}
            - {"type": "array", "items": {"type": "number", "minimum": 0}}
            - {"$ref": "#/components/schemas/Href"}
          x-unit: "M"
          x-href: true
        max_length:
          description: "a length N past which no filament grows; left out, N grows as the filaments do"
          type: "integer"
          minimum: 2
          maximum: 4194304
        k_n:
          description: "primary nucleation"
          anyOf:
            - {"type": "number", "minimum": 0}
            - {"type": "array", "items": {"type": "number", "minimum": 0}}
            - {"$ref": "#/components/schemas/Href"}
          x-unit: "M^(1-n_c)/s"
          x-href: true
          x-default: 0
        k_2:
          description: "secondary nucleation, on filament mass"
          anyOf:
            - {"type": "number", "minimum": 0}
            - {"type": "array", "items": {"type": "number", "minimum": 0}}
            - {"$ref": "#/components/schemas/Href"}
          x-unit: "M^(-n_2)/s"
          x-href: true
          x-default: 0
        k_plus:
          description: "elongation, at each of a filament's two ends"
          anyOf:
            - {"type": "number", "minimum": 0}
            - {"type": "array", "items": {"type": "number", "minimum": 0}}
            - {"$ref": "#/components/schemas/Href"}
          x-unit: "1/(M s)"
          x-href: true
          x-default: 0
        k_off:
          description: "dissociation, at each end"
          anyOf:
            - {"type": "number", "minimum": 0}
            - {"type": "array", "items": {"type": "number", "minimum": 0}}
            - {"$ref": "#/components/schemas/Href"}
          x-unit: "1/s"
          x-href: true
          x-default: 0
        k_minus:
          description: "fragmentation, at each bond"
          anyOf:
            - {"type": "number", "minimum": 0}
            - {"type": "array", "items": {"type": "number", "minimum": 0}}
            - {"$ref": "#/components/schemas/Href"}
          x-unit: "1/s"
          x-href: true
          x-default: 0
        k_join:
          description: "joining of filaments, for each ordered pair"
          anyOf:
            - {"type": "number", "minimum": 0}
            - {"type": "array", "items": {"type": "number", "minimum": 0}}
            - {"$ref": "#/components/schemas/Href"}
          x-unit: "1/(M s)"
          x-href: true
          x-default: 0
        saturation:
          description: "the monomer concentration that halves secondary nucleation"
          anyOf:
            - {"type": "number", "exclusiveMinimum": 0}
            - {"type": "array", "items": {"type": "number", "exclusiveMinimum": 0}}
            - {"$ref": "#/components/schemas/Href"}
          x-unit: "M"
          x-href: true
        n_c:
          description: "the shortest filament, and the order of primary nucleation"
          type: "integer"
          minimum: 2
          maximum: 20
          x-default: 2
        n_2:
          description: "the order of secondary nucleation"
          type: "integer"
          minimum: 1
          maximum: 20
          x-default: 2
        t_end:
          description: "the last time; required unless times is given"
          type: "number"
          exclusiveMinimum: 0
          x-unit: "s"
        samples:
          description: "how many evenly spaced times, from 0 to t_end"
          type: "integer"
          minimum: 2
          maximum: 100000
          x-default: 101
        times:
          description: "times that never fall, in place of t_end and samples"
          anyOf: [{"type": "array", "items": {"type": "number", "minimum": 0}}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "s"
          x-href: true
        keep:
          description: "which whole distributions to return"
          type: "string"
          enum: ["none", "final", "all"]
          x-default: "final"
        tolerance:
          description: "relative error of the answer, not of one step"
          type: "number"
          minimum: 1.0e-08
          maximum: 0.01
          x-default: 1.0e-04
        method:
          description: "changes the time taken, not the accuracy; auto turns implicit when the kinetics are stiff"
          type: "string"
          enum: ["auto", "explicit", "implicit"]
          x-default: "auto"
      additionalProperties: false
    AggregationForm:
      type: "object"
      properties:
        concentrations:
          description: "the state at time 0: free monomer, then each length from 2; required unless monomer is given"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "M"
          x-href: true
          x-main: true
        monomer:
          description: "free monomer at time 0, in place of the first concentration; a list here, or in any rate constant, is a sweep"
          anyOf: [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "M"
          x-href: true
        max_length:
          description: "a length N past which no filament grows; left out, N grows as the filaments do"
          type: "integer"
          minimum: 2
          maximum: 4194304
        k_n:
          description: "primary nucleation"
          anyOf: [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "M^(1-n_c)/s"
          x-href: true
          x-default: 0
        k_2:
          description: "secondary nucleation, on filament mass"
          anyOf: [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "M^(-n_2)/s"
          x-href: true
          x-default: 0
        k_plus:
          description: "elongation, at each of a filament's two ends"
          anyOf: [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "1/(M s)"
          x-href: true
          x-default: 0
        k_off:
          description: "dissociation, at each end"
          anyOf: [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "1/s"
          x-href: true
          x-default: 0
        k_minus:
          description: "fragmentation, at each bond"
          anyOf: [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "1/s"
          x-href: true
          x-default: 0
        k_join:
          description: "joining of filaments, for each ordered pair"
          anyOf: [{"type": "number", "minimum": 0}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "1/(M s)"
          x-href: true
          x-default: 0
        saturation:
          description: "the monomer concentration that halves secondary nucleation"
          anyOf: [{"type": "number", "exclusiveMinimum": 0}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "M"
          x-href: true
        n_c:
          description: "the shortest filament, and the order of primary nucleation"
          type: "integer"
          minimum: 2
          maximum: 20
          x-default: 2
        n_2:
          description: "the order of secondary nucleation"
          type: "integer"
          minimum: 1
          maximum: 20
          x-default: 2
        t_end:
          description: "the last time; required unless times is given"
          type: "number"
          exclusiveMinimum: 0
          x-unit: "s"
        samples:
          description: "how many evenly spaced times, from 0 to t_end"
          type: "integer"
          minimum: 2
          maximum: 100000
          x-default: 101
        times:
          description: "times that never fall, in place of t_end and samples"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-unit: "s"
          x-href: true
        keep:
          description: "which whole distributions to return"
          type: "string"
          enum: ["none", "final", "all"]
          x-default: "final"
        tolerance:
          description: "relative error of the answer, not of one step"
          type: "number"
          minimum: 1.0e-08
          maximum: 0.01
          x-default: 1.0e-04
        method:
          description: "changes the time taken, not the accuracy; auto turns implicit when the kinetics are stiff"
          type: "string"
          enum: ["auto", "explicit", "implicit"]
          x-default: "auto"
      additionalProperties: false
    AggregationOutput:
      type: "object"
      properties:
        times: {"description": "the T times", "type": "array", "items": {"type": "number"}, "x-unit": "s"}
        mass:
          description: "monomer bound in filaments, for S sets by T times"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
          x-unit: "M"
          x-main: true
        monomer:
          description: "free monomer, S by T"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
          x-unit: "M"
        number:
          description: "filaments, S by T"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
          x-unit: "M"
        mean_length:
          description: "mass over number, or 0; S by T"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
        half_time:
          description: "for each set, when free monomer first falls to half its start, or -1"
          type: "array"
          items: {"type": "number"}
          x-unit: "s"
        final:
          description: "the distribution at the last time, S by N, unless keep is none"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
          x-unit: "M"
        history:
          description: "the distribution at each time, S by T by N, if keep is all"
          type: "array"
          items: {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
          x-unit: "M"
        truncation:
          description: "for each set, the highest share of the mass ever in filaments longer than 0.9 N, or N / 2 with joining"
          type: "array"
          items: {"type": "number"}
        truncated:
          description: "some truncation exceeds tolerance, so max_length has changed the answer; never without max_length"
          type: "boolean"
        steps: {"description": "time steps accepted, over all sets", "type": "integer"}
        series:
          description: "the curves with a row for each set and time, beside the constants that are swept"
          type: "object"
          properties:
            set: {"description": "the set, from 0", "type": "array", "items": {"type": ["integer", "null"]}}
            time: {"description": "the time", "type": "array", "items": {"type": ["number", "null"]}, "x-unit": "s"}
            mass:
              description: "monomer bound in filaments"
              type: "array"
              items: {"type": ["number", "null"]}
              x-unit: "M"
            monomer: {"description": "free monomer", "type": "array", "items": {"type": ["number", "null"]}, "x-unit": "M"}
            number: {"description": "filaments", "type": "array", "items": {"type": ["number", "null"]}, "x-unit": "M"}
            initial_monomer:
              description: "the set's monomer at time 0, if that is swept"
              type: "array"
              items: {"type": ["number", "null"]}
              x-unit: "M"
            k_n: {"description": "the set's k_n, if that is swept", "type": "array", "items": {"type": ["number", "null"]}}
            k_2: {"description": "the set's k_2, if that is swept", "type": "array", "items": {"type": ["number", "null"]}}
            k_plus:
              description: "the set's k_plus, if that is swept"
              type: "array"
              items: {"type": ["number", "null"]}
            k_off:
              description: "the set's k_off, if that is swept"
              type: "array"
              items: {"type": ["number", "null"]}
            k_minus:
              description: "the set's k_minus, if that is swept"
              type: "array"
              items: {"type": ["number", "null"]}
            k_join:
              description: "the set's k_join, if that is swept"
              type: "array"
              items: {"type": ["number", "null"]}
            saturation:
              description: "the set's saturation, if that is swept"
              type: "array"
              items: {"type": ["number", "null"]}
    AggregationRatesInput:
      type: "object"
      properties:
        concentrations:
          description: "free monomer, then each length from 2; one vector, or one in each row"
          anyOf:
            - {"type": "array", "items": {"type": "number"}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-unit: "M"
          x-href: true
          x-main: true
        k_n:
          description: "primary nucleation"
          type: "number"
          minimum: 0
          x-unit: "M^(1-n_c)/s"
          x-default: 0
        k_2:
          description: "secondary nucleation, on filament mass"
          type: "number"
          minimum: 0
          x-unit: "M^(-n_2)/s"
          x-default: 0
        k_plus:
          description: "elongation, at each of a filament's two ends"
          type: "number"
          minimum: 0
          x-unit: "1/(M s)"
          x-default: 0
        k_off: {"description": "dissociation, at each end", "type": "number", "minimum": 0, "x-unit": "1/s", "x-default": 0}
        k_minus:
          description: "fragmentation, at each bond"
          type: "number"
          minimum: 0
          x-unit: "1/s"
          x-default: 0
        k_join:
          description: "joining of filaments, for each ordered pair"
          type: "number"
          minimum: 0
          x-unit: "1/(M s)"
          x-default: 0
        saturation:
          description: "the monomer concentration that halves secondary nucleation"
          type: "number"
          exclusiveMinimum: 0
          x-unit: "M"
        n_c:
          description: "the shortest filament, and the order of primary nucleation"
          type: "integer"
          minimum: 2
          maximum: 20
          x-default: 2
        n_2:
          description: "the order of secondary nucleation"
          type: "integer"
          minimum: 1
          maximum: 20
          x-default: 2
      required: ["concentrations"]
      additionalProperties: false
    AggregationRatesForm:
      type: "object"
      properties:
        concentrations:
          description: "free monomer, then each length from 2; one vector, or one in each row"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-unit: "M"
          x-href: true
          x-main: true
        k_n:
          description: "primary nucleation"
          type: "number"
          minimum: 0
          x-unit: "M^(1-n_c)/s"
          x-default: 0
        k_2:
          description: "secondary nucleation, on filament mass"
          type: "number"
          minimum: 0
          x-unit: "M^(-n_2)/s"
          x-default: 0
        k_plus:
          description: "elongation, at each of a filament's two ends"
          type: "number"
          minimum: 0
          x-unit: "1/(M s)"
          x-default: 0
        k_off: {"description": "dissociation, at each end", "type": "number", "minimum": 0, "x-unit": "1/s", "x-default": 0}
        k_minus:
          description: "fragmentation, at each bond"
          type: "number"
          minimum: 0
          x-unit: "1/s"
          x-default: 0
        k_join:
          description: "joining of filaments, for each ordered pair"
          type: "number"
          minimum: 0
          x-unit: "1/(M s)"
          x-default: 0
        saturation:
          description: "the monomer concentration that halves secondary nucleation"
          type: "number"
          exclusiveMinimum: 0
          x-unit: "M"
        n_c:
          description: "the shortest filament, and the order of primary nucleation"
          type: "integer"
          minimum: 2
          maximum: 20
          x-default: 2
        n_2:
          description: "the order of secondary nucleation"
          type: "integer"
          minimum: 1
          maximum: 20
          x-default: 2
      required: ["concentrations"]
      additionalProperties: false
    AggregationRatesOutput:
      type: "object"
      properties:
        rates:
          description: "the rate of change of each concentration"
          anyOf:
            - {"type": "array", "items": {"type": "number"}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
          x-unit: "M/s"
          x-main: true
    CavityInput:
      type: "object"
      properties:
        geometry:
          description: "box: in by a gap in the right wall, out by one in the floor; lid: the unit square, with its top sliding"
          type: "string"
          enum: ["box", "lid"]
        scale:
          description: "the grid has about 32 times this many points each way; lid takes up to 128"
          type: "integer"
          minimum: 1
          maximum: 1024
          x-default: 4
        reynolds:
          description: "box: stable to 3.7, and potential flow if left out; lid: up to 500 times scale, and 100 if left out"
          type: "number"
          minimum: 0
          maximum: 10000
        tolerance:
          description: "relative size of a step at which to stop; 0 never stops early"
          type: "number"
          minimum: 0
          maximum: 1
          x-default: 1.0e-10
        max_iterations:
          description: "iterations after which to stop regardless; if left out there is no limit, or 100000 with a tolerance of 0"
          type: "integer"
          minimum: 1
          maximum: 1000000000
      required: ["geometry"]
      additionalProperties: false
    CavityForm:
      type: "object"
      properties:
        geometry:
          description: "box: in by a gap in the right wall, out by one in the floor; lid: the unit square, with its top sliding"
          type: "string"
          enum: ["box", "lid"]
        scale:
          description: "the grid has about 32 times this many points each way; lid takes up to 128"
          type: "integer"
          minimum: 1
          maximum: 1024
          x-default: 4
        reynolds:
          description: "box: stable to 3.7, and potential flow if left out; lid: up to 500 times scale, and 100 if left out"
          type: "number"
          minimum: 0
          maximum: 10000
        tolerance:
          description: "relative size of a step at which to stop; 0 never stops early"
          type: "number"
          minimum: 0
          maximum: 1
          x-default: 1.0e-10
        max_iterations:
          description: "iterations after which to stop regardless; if left out there is no limit, or 100000 with a tolerance of 0"
          type: "integer"
          minimum: 1
          maximum: 1000000000
      required: ["geometry"]
      additionalProperties: false
    CavityOutput:
      type: "object"
      properties:
        psi:
          description: "stream function, indexed [y][x]"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
          x-main: true
        vorticity: {"description": "vorticity", "type": "array", "items": {"type": "array", "items": {"type": "number"}}}
        u:
          description: "velocity along x; 0 on the walls, and 1 on the lid"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
        v:
          description: "velocity along y; 0 on the walls"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
        iterations: {"description": "steps taken; for lid, Newton's on the finest grid", "type": "integer"}
        residual: {"description": "a step's 2-norm, over that of the start", "type": "number"}
        converged:
          description: "false if max_iterations cut the run short, or the tolerance given is out of reach"
          type: "boolean"
    ConductionInput:
      type: "object"
      properties:
        image:
          description: "a drawing or a scan, with a whole-number label in each cell. A colour is the label 0xRRGGBB, and a grey is its level"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        materials:
          description: "a row for each label of the image: a solid, a material that is held, or a fluid"
          anyOf: [{"type": "array", "items": {"type": "object"}}, {"type": "object"}, {"$ref": "#/components/schemas/Href"}]
          x-columns:
            -
              name: "label"
              type: "string"
              description: "its cells in the image: a whole number, or #rrggbb"
              required: true
              spellings: ["colour", "color"]
            -
              name: "name"
              type: "string"
              description: "what the result calls it"
              required: false
              spellings: ["material"]
            -
              name: "conductivity"
              type: "number"
              description: "of a solid; it may be 0"
              required: false
              spellings: ["k", "permittivity"]
            -
              name: "conductivity_x"
              type: "number"
              description: "of a solid, along x, in place of conductivity"
              required: false
              spellings: ["kx", "permittivity_x"]
            -
              name: "conductivity_y"
              type: "number"
              description: "the same along y"
              required: false
              spellings: ["ky", "permittivity_y"]
            -
              name: "conductivity_z"
              type: "number"
              description: "the same along z, in 3-D"
              required: false
              spellings: ["kz", "permittivity_z"]
            -
              name: "source"
              type: "string"
              description: "what a solid makes in each unit of volume: a number, or a formula of time"
              required: false
            -
              name: "capacity"
              type: "number"
              description: "of a solid, for each unit of volume; required in time"
              required: false
              spellings: ["volumetric_heat_capacity"]
            -
              name: "held"
              type: "string"
              description: "the value at which it is held, as an electrode is: a number, or a formula of time"
              required: false
              spellings: ["temperature", "potential", "voltage"]
            -
              name: "h"
              type: "number"
              description: "of a fluid, which takes h times (u - ambient) from each face that it touches"
              required: false
              spellings: ["htc", "heat_transfer_coefficient"]
            -
              name: "ambient"
              type: "string"
              description: "of a fluid: a number, or a formula of time"
              required: false
              spellings: ["ambient_temperature", "fluid_temperature", "air_temperature"]
          x-href: true
        conductivity:
          description: "of each cell, in place of image and materials"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number", "minimum": 0}}}
            -
              type: "array"
              items: {"type": "array", "items": {"type": "array", "items": {"type": "number", "minimum": 0}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        source:
          description: "with conductivity: what is made in each unit of volume, as one number or an array; left out, 0"
          anyOf:
            - {"type": "number"}
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        capacity:
          description: "with conductivity: for each unit of volume, as one number or an array; required in time"
          anyOf:
            - {"type": "number", "exclusiveMinimum": 0}
            - {"type": "array", "items": {"type": "array", "items": {"type": "number", "exclusiveMinimum": 0}}}
            -
              type: "array"
              items: {"type": "array", "items": {"type": "array", "items": {"type": "number", "exclusiveMinimum": 0}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        spacing:
          description: "the size of a cell: one number, or one for each axis in the array's order, which ends with x"
          anyOf:
            - {"type": "number", "exclusiveMinimum": 0}
            - {"type": "array", "items": {"type": "number", "exclusiveMinimum": 0}}
            - {"$ref": "#/components/schemas/Href"}
          x-href: true
          x-default: 1
        sides:
          description: "a row for each side that is not insulated"
          anyOf: [{"type": "array", "items": {"type": "object"}}, {"type": "object"}, {"$ref": "#/components/schemas/Href"}]
          x-columns:
            -
              name: "side"
              type: "string"
              description: "left, right, top, bottom, or in 3-D front (z = 0) or back"
              required: true
              spellings: ["boundary"]
            -
              name: "held"
              type: "string"
              description: "the value at which it is held: a number, or a formula of time"
              required: false
              spellings: ["temperature", "potential", "voltage"]
            -
              name: "flux"
              type: "string"
              description: "what flows in through each unit of area: a number, or a formula of time"
              required: false
            -
              name: "h"
              type: "number"
              description: "of a fluid beyond it, which takes h times (u - ambient) from each unit of area"
              required: false
              spellings: ["htc", "heat_transfer_coefficient"]
            -
              name: "ambient"
              type: "string"
              description: "of that fluid: a number, or a formula of time"
              required: false
              spellings: ["ambient_temperature", "fluid_temperature", "air_temperature"]
            -
              name: "periodic"
              type: "boolean"
              description: "true joins it to the side opposite"
              required: false
          x-href: true
        effective:
          description: "hold the two sides of this axis at 1 and 0, and report the conductivity of the whole"
          type: "string"
          enum: ["x", "y", "z", "all"]
        t_end:
          description: "the last time; without this or times, the job is steady"
          type: "number"
          exclusiveMinimum: 0
          maximum: 1.0e+200
        samples:
          description: "how many evenly spaced times, from 0 to t_end"
          type: "integer"
          minimum: 2
          maximum: 1000000
          x-default: 11
        times:
          description: "times that never fall, in place of t_end and samples"
          anyOf:
            - {"type": "array", "items": {"type": "number", "minimum": 0, "maximum": 1.0e+200}}
            - {"$ref": "#/components/schemas/Href"}
          x-href: true
        initial:
          description: "the field at time 0, as one number or an array; required in time"
          anyOf:
            - {"type": "number"}
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        tolerance:
          description: "the field is right to 10 times this, as a share of its range; left out, 1e-6, or 1e-4 in time"
          type: "number"
          minimum: 1.0e-10
          maximum: 0.1
        flux: {"description": "also return the flux", "type": "boolean", "x-default": false}
      additionalProperties: false
    ConductionForm:
      type: "object"
      properties:
        image:
          description: "a drawing or a scan, with a whole-number label in each cell. A colour is the label 0xRRGGBB, and a grey is its level"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        materials:
          description: "a row for each label of the image: a solid, a material that is held, or a fluid"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        conductivity:
          description: "of each cell, in place of image and materials"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        source:
          description: "with conductivity: what is made in each unit of volume, as one number or an array; left out, 0"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        capacity:
          description: "with conductivity: for each unit of volume, as one number or an array; required in time"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        spacing:
          description: "the size of a cell: one number, or one for each axis in the array's order, which ends with x"
          anyOf: [{"type": "number", "exclusiveMinimum": 0}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
          x-default: 1
        sides:
          description: "a row for each side that is not insulated"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        effective:
          description: "hold the two sides of this axis at 1 and 0, and report the conductivity of the whole"
          type: "string"
          enum: ["x", "y", "z", "all"]
        t_end:
          description: "the last time; without this or times, the job is steady"
          type: "number"
          exclusiveMinimum: 0
          maximum: 1.0e+200
        samples:
          description: "how many evenly spaced times, from 0 to t_end"
          type: "integer"
          minimum: 2
          maximum: 1000000
          x-default: 11
        times:
          description: "times that never fall, in place of t_end and samples"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        initial:
          description: "the field at time 0, as one number or an array; required in time"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        tolerance:
          description: "the field is right to 10 times this, as a share of its range; left out, 1e-6, or 1e-4 in time"
          type: "number"
          minimum: 1.0e-10
          maximum: 0.1
        flux: {"description": "also return the flux", "type": "boolean", "x-default": false}
      additionalProperties: false
    ConductionOutput:
      type: "object"
      properties:
        field:
          description: "the temperature, potential or concentration at the end; held and fluid cells show held and ambient"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
          x-main: true
        solved:
          description: "the cells that have an answer of their own"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "boolean"}}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "boolean"}}}}
        flows:
          description: "what flows into the part from each boundary, at the end"
          type: "object"
          properties:
            boundary:
              description: "a side, or a held or fluid material's name or else its label"
              type: "array"
              items: {"type": ["string", "null"]}
            flow:
              description: "into the part; with permittivities, the charge"
              type: "array"
              items: {"type": ["number", "null"]}
        regions:
          description: "a row for each solid of materials"
          type: "object"
          properties:
            label:
              description: "in digits, or as #rrggbb if materials has it so"
              type: "array"
              items: {"type": ["string", "null"]}
            name: {"description": "from materials", "type": "array", "items": {"type": ["string", "null"]}}
            cells:
              description: "how many of its cells are solved"
              type: "array"
              items: {"type": ["integer", "null"]}
            min: {"description": "the least value in those", "type": "array", "items": {"type": ["number", "null"]}}
            mean: {"description": "their mean", "type": "array", "items": {"type": ["number", "null"]}}
            max: {"description": "the greatest", "type": "array", "items": {"type": ["number", "null"]}}
        effective:
          description: "a row for each axis that effective names"
          type: "object"
          properties:
            axis: {"description": "x, y or z", "type": "array", "items": {"type": ["string", "null"]}}
            conductivity: {"description": "of the whole, along that axis", "type": "array", "items": {"type": ["number", "null"]}}
            tortuosity:
              description: "the mean conductivity over that of the whole; null if nothing crosses"
              type: "array"
              items: {"type": ["number", "null"]}
        flux:
          description: "if asked for: through each unit of area, towards higher indices, with a leading axis for its components"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
            -
              type: "array"
              items: {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
        times: {"description": "the T times of a job in time", "type": "array", "items": {"type": "number"}}
        history:
          description: "the field at each of the T times"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
            -
              type: "array"
              items: {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
        iterations: {"description": "of the solver, in all", "type": "integer"}
    ConvolveInput:
      type: "object"
      properties:
        grid:
          description: "the values to convolve"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        kernel:
          description: "weights, with sides of 1 to 63; flipped, and not normalised; the mean of 3 by 3 if left out"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        mode:
          description: "what lies beyond the edge, as in scipy.ndimage"
          type: "string"
          enum: ["reflect", "mirror", "nearest", "wrap", "constant"]
          x-default: "reflect"
        cval: {"description": "the value beyond the edge, for the mode constant", "type": "number", "x-default": 0}
        steps:
          description: "how many times to convolve"
          type: "integer"
          minimum: 1
          maximum: 10000000
          x-default: 1
      required: ["grid"]
      additionalProperties: false
    ConvolveForm:
      type: "object"
      properties:
        grid:
          description: "the values to convolve"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        kernel:
          description: "weights, with sides of 1 to 63; flipped, and not normalised; the mean of 3 by 3 if left out"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        mode:
          description: "what lies beyond the edge, as in scipy.ndimage"
          type: "string"
          enum: ["reflect", "mirror", "nearest", "wrap", "constant"]
          x-default: "reflect"
        cval: {"description": "the value beyond the edge, for the mode constant", "type": "number", "x-default": 0}
        steps:
          description: "how many times to convolve"
          type: "integer"
          minimum: 1
          maximum: 10000000
          x-default: 1
      required: ["grid"]
      additionalProperties: false
    ConvolveOutput:
      type: "object"
      properties:
        grid:
          description: "the result: float32 if the grid came as that, and else float64"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
          x-main: true
    FitInput:
      type: "object"
      properties:
        model:
          description: "as for ode; it may have no states, and only := formulas of time"
          type: "string"
          contentMediaType: "text/plain"
          x-href: true
          x-main: true
        data:
          description: "the readings. With observe, each other column is a curve; without, each names a state or a formula that was observed, its standard deviation as NAME_sd, or a constant that was varied"
          anyOf: [{"type": "array", "items": {"type": "object"}}, {"type": "object"}, {"$ref": "#/components/schemas/Href"}]
          x-columns:
            -
              name: "time"
              type: "number"
              description: "when it was measured: a number in the model's unit, or a clock time such as 1:30:00, which is seconds"
              required: true
              clock: true
            -
              name: "curve"
              type: "string"
              description: "in the long form, the curve that the row belongs to"
              required: false
          x-other-columns: true
          x-href: true
        observe: {"description": "for a plate: what in the model each column of data measures", "type": "string"}
        curves:
          description: "for a plate: a row for each curve to use, and a column for each constant that differs between them; left out, all"
          anyOf: [{"type": "array", "items": {"type": "object"}}, {"type": "object"}, {"$ref": "#/components/schemas/Href"}]
          x-columns:
            -
              name: "curve"
              type: "string"
              description: "the name of a column of the plate"
              required: true
              spellings: ["well", "well id", "well_id", "column"]
          x-other-columns: true
          x-href: true
        unknowns:
          description: "a row for each constant to find, with its bounds"
          anyOf: [{"type": "array", "items": {"type": "object"}}, {"type": "object"}, {"$ref": "#/components/schemas/Href"}]
          x-columns:
            -
              name: "name"
              type: "string"
              description: "a constant, or a state for its starting value"
              required: true
              spellings: ["parameter", "constant", "unknown"]
            -
              name: "low"
              type: "number"
              description: "its least value"
              required: true
              spellings: ["lower", "min"]
            -
              name: "high"
              type: "number"
              description: "its greatest value"
              required: true
              spellings: ["upper", "max"]
            -
              name: "start"
              type: "number"
              description: "its value at the first start; if blank, the model's"
              required: false
              spellings: ["guess", "initial"]
            -
              name: "each"
              type: "boolean"
              description: "true if every curve has its own; blank is false"
              required: false
          x-href: true
        starts:
          description: "how many first guesses to go down from; all but one are spread over the bounds"
          type: "integer"
          minimum: 1
          maximum: 1000000
          x-default: 64
        seed: {"description": "picks the spread of the starts", "type": "integer", "minimum": 0, "x-default": 0}
        t_start:
          description: "the time of the model's starting values"
          type: "number"
          minimum: -1.0e+200
          maximum: 1.0e+200
          x-default: 0
      required: ["model", "data", "unknowns"]
      additionalProperties: false
    FitForm:
      type: "object"
      properties:
        model:
          description: "as for ode; it may have no states, and only := formulas of time"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          contentMediaType: "text/plain"
          x-href: true
          x-main: true
        data:
          description: "the readings. With observe, each other column is a curve; without, each names a state or a formula that was observed, its standard deviation as NAME_sd, or a constant that was varied"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        observe: {"description": "for a plate: what in the model each column of data measures", "type": "string"}
        curves:
          description: "for a plate: a row for each curve to use, and a column for each constant that differs between them; left out, all"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        unknowns:
          description: "a row for each constant to find, with its bounds"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        starts:
          description: "how many first guesses to go down from; all but one are spread over the bounds"
          type: "integer"
          minimum: 1
          maximum: 1000000
          x-default: 64
        seed: {"description": "picks the spread of the starts", "type": "integer", "minimum": 0, "x-default": 0}
        t_start:
          description: "the time of the model's starting values"
          type: "number"
          minimum: -1.0e+200
          maximum: 1.0e+200
          x-default: 0
      required: ["model", "data", "unknowns"]
      additionalProperties: false
    FitOutput:
      type: "object"
      properties:
        estimates:
          description: "a row for each unknown, or for each curve's own"
          type: "object"
          properties:
            name: {"description": "the unknown", "type": "array", "items": {"type": ["string", "null"]}}
            curve:
              description: "whose own it is; null if it is shared"
              type: "array"
              items: {"type": ["string", "null"]}
            value: {"description": "at the least sum of squares", "type": "array", "items": {"type": ["number", "null"]}}
            std_error: {"description": "null if the data cannot fix it", "type": "array", "items": {"type": ["number", "null"]}}
            low:
              description: "the lower end of its 95% interval, by Student's t"
              type: "array"
              items: {"type": ["number", "null"]}
            high: {"description": "the upper end", "type": "array", "items": {"type": ["number", "null"]}}
        rss:
          description: "the sum of squared residuals, each over its standard deviation if given"
          type: "number"
        points: {"description": "how many residuals there were", "type": "integer"}
        starts_agreeing: {"description": "how many starts ended within 0.1% of the best rss", "type": "integer"}
        fitted:
          description: "a row for each point"
          type: "object"
          properties:
            curve: {"description": "the curve", "type": "array", "items": {"type": ["string", "null"]}}
            name: {"description": "what in the model was observed", "type": "array", "items": {"type": ["string", "null"]}}
            time: {"description": "the time", "type": "array", "items": {"type": ["number", "null"]}}
            observed: {"description": "the reading", "type": "array", "items": {"type": ["number", "null"]}}
            fitted: {"description": "the model's value", "type": "array", "items": {"type": ["number", "null"]}}
          x-main: true
          x-picture: true
        smooth:
          description: "the fitted curves at closer times, for drawing"
          type: "object"
          properties:
            curve: {"description": "the curve", "type": "array", "items": {"type": ["string", "null"]}}
            name: {"description": "what in the model was observed", "type": "array", "items": {"type": ["string", "null"]}}
            time: {"description": "the time", "type": "array", "items": {"type": ["number", "null"]}}
            fitted: {"description": "the model's value", "type": "array", "items": {"type": ["number", "null"]}}
        correlation:
          description: "of the estimates, in their order"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
    MandelbrotInput:
      type: "object"
      properties:
        center_re:
          description: "real part of the view's middle"
          type: "number"
          minimum: -1000
          maximum: 1000
          x-default: -0.5
        center_im:
          description: "its imaginary part, which rises towards row 0"
          type: "number"
          minimum: -1000
          maximum: 1000
          x-default: 0
        span:
          description: "the view's width; at least 2^-50 for each column"
          type: "number"
          exclusiveMinimum: 0
          maximum: 1000
          x-default: 3
        columns: {"description": "pixels across", "type": "integer", "minimum": 1, "maximum": 65536, "x-default": 1024}
        rows: {"description": "pixels down; as columns if left out", "type": "integer", "minimum": 1, "maximum": 65536}
        max_iterations:
          description: "iterations after which a point counts as inside"
          type: "integer"
          minimum: 1
          maximum: 1000000000
          x-default: 1000
        method:
          description: "subdivide fills rectangles whose border has one count, and can miss a speck"
          type: "string"
          enum: ["exact", "subdivide"]
          x-default: "exact"
      additionalProperties: false
    MandelbrotForm:
      type: "object"
      properties:
        center_re:
          description: "real part of the view's middle"
          type: "number"
          minimum: -1000
          maximum: 1000
          x-default: -0.5
        center_im:
          description: "its imaginary part, which rises towards row 0"
          type: "number"
          minimum: -1000
          maximum: 1000
          x-default: 0
        span:
          description: "the view's width; at least 2^-50 for each column"
          type: "number"
          exclusiveMinimum: 0
          maximum: 1000
          x-default: 3
        columns: {"description": "pixels across", "type": "integer", "minimum": 1, "maximum": 65536, "x-default": 1024}
        rows: {"description": "pixels down; as columns if left out", "type": "integer", "minimum": 1, "maximum": 65536}
        max_iterations:
          description: "iterations after which a point counts as inside"
          type: "integer"
          minimum: 1
          maximum: 1000000000
          x-default: 1000
        method:
          description: "subdivide fills rectangles whose border has one count, and can miss a speck"
          type: "string"
          enum: ["exact", "subdivide"]
          x-default: "exact"
      additionalProperties: false
    MandelbrotOutput:
      type: "object"
      properties:
        counts:
          description: "the iteration at which each point escapes, or 0 if it does not"
          type: "array"
          items: {"type": "array", "items": {"type": "integer"}}
          x-main: true
        inside: {"description": "how many counts are 0", "type": "integer"}
    NbodyInput:
      type: "object"
      properties:
        positions:
          description: "a row for each body: x, y and z, or x and y in a plane; as a table it may hold their masses and velocities too"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"type": "array", "items": {"type": "object"}}
            - {"type": "object"}
            - {"$ref": "#/components/schemas/Href"}
          x-columns:
            -
              name: "name"
              type: "string"
              description: "pairs this table's rows with those of another"
              required: false
            -
              name: "mass"
              type: "number"
              description: "as in masses"
              required: false
              spellings: ["masses", "m", "weight"]
            - {"name": "x", "type": "number", "description": "along x", "required": true, "spellings": ["rx"]}
            - {"name": "y", "type": "number", "description": "along y", "required": true, "spellings": ["ry"]}
            - {"name": "z", "type": "number", "description": "along z", "required": false, "spellings": ["rz"]}
            -
              name: "vx"
              type: "number"
              description: "the velocity along x"
              required: false
              spellings: ["vel x", "velocity x", "speed x", "x vel", "x velocity", "x speed", "x dot"]
            -
              name: "vy"
              type: "number"
              description: "the velocity along y"
              required: false
              spellings: ["vel y", "velocity y", "speed y", "y vel", "y velocity", "y speed", "y dot"]
            -
              name: "vz"
              type: "number"
              description: "the velocity along z"
              required: false
              spellings: ["vel z", "velocity z", "speed z", "z vel", "z velocity", "z speed", "z dot"]
          x-href: true
          x-main: true
        masses:
          description: "one for each body; all 1 if left out"
          anyOf:
            - {"type": "array", "items": {"type": "number", "minimum": 0}}
            - {"type": "array", "items": {"type": "object"}}
            - {"type": "object"}
            - {"$ref": "#/components/schemas/Href"}
          x-columns:
            -
              name: "name"
              type: "string"
              description: "pairs this table's rows with those of another"
              required: false
            -
              name: "mass"
              type: "number"
              description: "as in masses"
              required: true
              spellings: ["masses", "m", "weight"]
          x-href: true
        velocities:
          description: "shaped as positions; all 0 if left out"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"type": "array", "items": {"type": "object"}}
            - {"type": "object"}
            - {"$ref": "#/components/schemas/Href"}
          x-columns:
            -
              name: "name"
              type: "string"
              description: "pairs this table's rows with those of another"
              required: false
            -
              name: "vx"
              type: "number"
              description: "the velocity along x"
              required: true
              spellings: ["vel x", "velocity x", "speed x", "x vel", "x velocity", "x speed", "x dot"]
              forms: [1]
            -
              name: "vy"
              type: "number"
              description: "the velocity along y"
              required: true
              spellings: ["vel y", "velocity y", "speed y", "y vel", "y velocity", "y speed", "y dot"]
              forms: [1]
            -
              name: "vz"
              type: "number"
              description: "the velocity along z"
              required: false
              spellings: ["vel z", "velocity z", "speed z", "z vel", "z velocity", "z speed", "z dot"]
              forms: [1]
            - {"name": "x", "type": "number", "description": "along x", "required": true, "spellings": ["rx"], "forms": [2]}
            - {"name": "y", "type": "number", "description": "along y", "required": true, "spellings": ["ry"], "forms": [2]}
            - {"name": "z", "type": "number", "description": "along z", "required": false, "spellings": ["rz"], "forms": [2]}
          x-href: true
        g:
          description: "the gravitational constant, in the units of the rest"
          type: "number"
          exclusiveMinimum: 0
          x-default: 1
        softening:
          description: "Plummer's length, whose square is added to that of each distance"
          type: "number"
          minimum: 0
          x-default: 0
        method:
          description: "auto is direct up to 10000 bodies"
          type: "string"
          enum: ["auto", "direct", "barnes_hut"]
          x-default: "auto"
        theta:
          description: "the tree's opening angle; smaller is more accurate"
          type: "number"
          minimum: 0
          maximum: 1
          x-default: 0.5
        steps:
          description: "of leapfrog; 0 gives the field of the bodies as they stand"
          type: "integer"
          minimum: 0
          maximum: 1000000000
          x-default: 0
        dt:
          description: "a step's time, required with steps; not 0, and negative to run backwards"
          type: "number"
        save_every:
          description: "steps between the trajectory's frames; 0 keeps none"
          type: "integer"
          minimum: 0
          x-default: 0
        max_energy_error:
          description: "the job fails if energy moves by over this share of the initial kinetic energy plus the size of the potential one"
          type: "number"
          exclusiveMinimum: 0
          x-default: 0.1
      required: ["positions"]
      additionalProperties: false
    NbodyForm:
      type: "object"
      properties:
        positions:
          description: "a row for each body: x, y and z, or x and y in a plane; as a table it may hold their masses and velocities too"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
          x-main: true
        masses:
          description: "one for each body; all 1 if left out"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        velocities:
          description: "shaped as positions; all 0 if left out"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        g:
          description: "the gravitational constant, in the units of the rest"
          type: "number"
          exclusiveMinimum: 0
          x-default: 1
        softening:
          description: "Plummer's length, whose square is added to that of each distance"
          type: "number"
          minimum: 0
          x-default: 0
        method:
          description: "auto is direct up to 10000 bodies"
          type: "string"
          enum: ["auto", "direct", "barnes_hut"]
          x-default: "auto"
        theta:
          description: "the tree's opening angle; smaller is more accurate"
          type: "number"
          minimum: 0
          maximum: 1
          x-default: 0.5
        steps:
          description: "of leapfrog; 0 gives the field of the bodies as they stand"
          type: "integer"
          minimum: 0
          maximum: 1000000000
          x-default: 0
        dt:
          description: "a step's time, required with steps; not 0, and negative to run backwards"
          type: "number"
        save_every:
          description: "steps between the trajectory's frames; 0 keeps none"
          type: "integer"
          minimum: 0
          x-default: 0
        max_energy_error:
          description: "the job fails if energy moves by over this share of the initial kinetic energy plus the size of the potential one"
          type: "number"
          exclusiveMinimum: 0
          x-default: 0.1
      required: ["positions"]
      additionalProperties: false
    NbodyOutput:
      type: "object"
      properties:
        accelerations:
          description: "at the end; the main array unless there are steps"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
          x-main: true
        potential: {"description": "at each body, at the end", "type": "array", "items": {"type": "number"}}
        positions:
          description: "at the end; only with steps, and then the main array"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
        velocities:
          description: "at the end; only with steps"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
        trajectory:
          description: "the positions at each frame; only with save_every"
          type: "array"
          items: {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
        energies: {"description": "the total energy at each frame", "type": "array", "items": {"type": "number"}}
        kinetic_energy: {"description": "at the end", "type": "number"}
        potential_energy: {"description": "at the end", "type": "number"}
        energy: {"description": "their sum", "type": "number"}
        initial_energy: {"description": "that sum at the start", "type": "number"}
        method: {"description": "the one used", "type": "string"}
    OdeInput:
      type: "object"
      properties:
        model:
          description: "reactions, differential equations and events, as text in a subset of Antimony or as SBML"
          type: "string"
          contentMediaType: "text/plain"
          x-href: true
          x-main: true
        parameters:
          description: "a row for each set; each column names a constant or a state, and replaces its value at the start"
          anyOf: [{"type": "array", "items": {"type": "object"}}, {"type": "object"}, {"$ref": "#/components/schemas/Href"}]
          x-columns:
            -
              name: "name"
              type: "string"
              description: "a label for the set, which messages and pictures use"
              required: false
            - {"name": "id", "type": "string", "description": "the same", "required": false}
          x-other-columns: true
          x-href: true
        t_end:
          description: "the last time; required unless times is given"
          type: "number"
          minimum: -1.0e+200
          maximum: 1.0e+200
        samples:
          description: "how many evenly spaced times, from t_start to t_end"
          type: "integer"
          minimum: 2
          maximum: 1000000
          x-default: 101
        times:
          description: "times that never fall, in place of t_end and samples"
          anyOf:
            - {"type": "array", "items": {"type": "number", "minimum": -1.0e+200, "maximum": 1.0e+200}}
            - {"$ref": "#/components/schemas/Href"}
          x-href: true
        t_start:
          description: "the time of the starting values"
          type: "number"
          minimum: -1.0e+200
          maximum: 1.0e+200
          x-default: 0
        outputs:
          description: "names of anything in the model, or amount(S) or concentration(S) of a species; left out, every state"
          type: ["string", "array"]
          items: {"type": "string"}
        sets:
          description: "how many sets to draw; left out, one, or the rows of parameters"
          type: "integer"
          minimum: 1
          maximum: 100000000
        seed:
          description: "set k's draws depend only on this and on k"
          type: "integer"
          minimum: 0
          x-default: 0
        keep:
          description: "final leaves out values and series; summary gives their mean and quantiles in their place"
          type: "string"
          enum: ["all", "final", "summary"]
          x-default: "all"
        tolerance:
          description: "each state is right to 100 times this, as a share of the largest size that it reaches"
          type: "number"
          minimum: 1.0e-12
          maximum: 0.01
          x-default: 1.0e-06
        method:
          description: "changes the time taken, not the accuracy; auto turns implicit while a set is stiff"
          type: "string"
          enum: ["auto", "explicit", "implicit"]
          x-default: "auto"
        on_failure:
          description: "whether a set that blows up or cannot go on fails the job, or is left out"
          type: "string"
          enum: ["fail", "skip"]
          x-default: "fail"
      required: ["model"]
      additionalProperties: false
    OdeForm:
      type: "object"
      properties:
        model:
          description: "reactions, differential equations and events, as text in a subset of Antimony or as SBML"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          contentMediaType: "text/plain"
          x-href: true
          x-main: true
        parameters:
          description: "a row for each set; each column names a constant or a state, and replaces its value at the start"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        t_end:
          description: "the last time; required unless times is given"
          type: "number"
          minimum: -1.0e+200
          maximum: 1.0e+200
        samples:
          description: "how many evenly spaced times, from t_start to t_end"
          type: "integer"
          minimum: 2
          maximum: 1000000
          x-default: 101
        times:
          description: "times that never fall, in place of t_end and samples"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        t_start:
          description: "the time of the starting values"
          type: "number"
          minimum: -1.0e+200
          maximum: 1.0e+200
          x-default: 0
        outputs:
          description: "names of anything in the model, or amount(S) or concentration(S) of a species; left out, every state"
          type: "string"
        sets:
          description: "how many sets to draw; left out, one, or the rows of parameters"
          type: "integer"
          minimum: 1
          maximum: 100000000
        seed:
          description: "set k's draws depend only on this and on k"
          type: "integer"
          minimum: 0
          x-default: 0
        keep:
          description: "final leaves out values and series; summary gives their mean and quantiles in their place"
          type: "string"
          enum: ["all", "final", "summary"]
          x-default: "all"
        tolerance:
          description: "each state is right to 100 times this, as a share of the largest size that it reaches"
          type: "number"
          minimum: 1.0e-12
          maximum: 0.01
          x-default: 1.0e-06
        method:
          description: "changes the time taken, not the accuracy; auto turns implicit while a set is stiff"
          type: "string"
          enum: ["auto", "explicit", "implicit"]
          x-default: "auto"
        on_failure:
          description: "whether a set that blows up or cannot go on fails the job, or is left out"
          type: "string"
          enum: ["fail", "skip"]
          x-default: "fail"
      required: ["model"]
      additionalProperties: false
    OdeOutput:
      type: "object"
      properties:
        times: {"description": "the T times", "type": "array", "items": {"type": "number"}}
        names: {"description": "the K outputs", "type": "array", "items": {"type": "string"}}
        values:
          description: "S sets by T times by K outputs, if keep is all"
          type: "array"
          items: {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
          x-main: true
        final:
          description: "S by K, at the last time; the main output unless keep is all"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
        series:
          description: "the values with a row for each set and time, and a column for each output, if keep is all"
          type: "object"
          properties:
            set: {"description": "the set, from 0", "type": "array", "items": {"type": ["integer", "null"]}}
            time: {"description": "the time", "type": "array", "items": {"type": ["number", "null"]}}
          additionalProperties:
            description: "numbers, under a name from the input"
            type: "array"
            items: {"type": ["number", "null"]}
        mean:
          description: "over the sets, T by K, if keep is summary"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
        quantiles:
          description: "the 2.5, 25, 50, 75 and 97.5% points of the sets, 5 by T by K, if keep is summary"
          type: "array"
          items: {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
        drawn:
          description: "a row for each set, and a column for each name that the model draws"
          type: "object"
          properties: {}
          additionalProperties:
            description: "numbers, under a name from the input"
            type: "array"
            items: {"type": ["number", "null"]}
        kept:
          description: "the sets that are in the outputs, if on_failure is skip"
          type: "array"
          items: {"type": "integer"}
        steps: {"description": "time steps accepted, over all sets", "type": "integer"}
    PoissonInput:
      type: "object"
      properties:
        grid:
          description: "held values and first guess, at least 3 by 3; zeros if only source is given"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        source:
          description: "right-hand side, shaped as grid"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        fixed:
          description: "true or non-zero holds the cell at its value in grid"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": ["boolean", "number"]}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        insulated:
          description: "sides that nothing flows across: any of top, bottom, left and right, in a list or joined by commas"
          type: ["string", "array"]
          items: {"type": "string"}
        spacing: {"description": "distance between cells", "type": "number", "exclusiveMinimum": 0, "x-default": 1}
        method:
          description: "multigrid takes about ten iterations at any size; jacobi is the textbook loop, to the bit"
          type: "string"
          enum: ["multigrid", "jacobi"]
          x-default: "multigrid"
        tolerance:
          description: "relative residual to reach, with an error under 50 times this share of the answer's range; 0 never stops early"
          type: "number"
          minimum: 0
          maximum: 1
          x-default: 1.0e-08
        max_iterations:
          description: "iterations after which to stop regardless; if left out there is no limit, or 100000 with a tolerance of 0"
          type: "integer"
          minimum: 0
          maximum: 1000000000
      additionalProperties: false
    PoissonForm:
      type: "object"
      properties:
        grid:
          description: "held values and first guess, at least 3 by 3; zeros if only source is given"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        source:
          description: "right-hand side, shaped as grid"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        fixed:
          description: "true or non-zero holds the cell at its value in grid"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
        insulated:
          description: "sides that nothing flows across: any of top, bottom, left and right, in a list or joined by commas"
          type: "string"
        spacing: {"description": "distance between cells", "type": "number", "exclusiveMinimum": 0, "x-default": 1}
        method:
          description: "multigrid takes about ten iterations at any size; jacobi is the textbook loop, to the bit"
          type: "string"
          enum: ["multigrid", "jacobi"]
          x-default: "multigrid"
        tolerance:
          description: "relative residual to reach, with an error under 50 times this share of the answer's range; 0 never stops early"
          type: "number"
          minimum: 0
          maximum: 1
          x-default: 1.0e-08
        max_iterations:
          description: "iterations after which to stop regardless; if left out there is no limit, or 100000 with a tolerance of 0"
          type: "integer"
          minimum: 0
          maximum: 1000000000
      additionalProperties: false
    PoissonOutput:
      type: "object"
      properties:
        grid:
          description: "the solution"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
          x-main: true
        iterations: {"description": "iterations taken", "type": "integer"}
        residual: {"description": "the residual's 2-norm, over that of the grid with free cells zero", "type": "number"}
        converged:
          description: "false if max_iterations cut the run short, or the tolerance given is out of reach"
          type: "boolean"
    ResampleInput:
      type: "object"
      properties:
        grid:
          description: "the source"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        mapping:
          description: "resize covers the same rectangle; disc makes each row a spoke, clockwise from the right"
          type: "string"
          enum: ["resize", "disc"]
          x-default: "resize"
        rows:
          description: "of the output; if left out, in proportion to columns, or for a disc equal to it"
          type: "integer"
          minimum: 1
          maximum: 1048576
        columns:
          description: "of the output, likewise; a disc with neither is twice as wide as the source"
          type: "integer"
          minimum: 1
          maximum: 1048576
        method:
          description: "area keeps the mean, and is the one for shrinking; a disc takes only linear"
          type: "string"
          enum: ["nearest", "linear", "area"]
          x-default: "linear"
        fill: {"description": "the value outside the disc", "type": "number", "x-default": 0}
      required: ["grid"]
      additionalProperties: false
    ResampleForm:
      type: "object"
      properties:
        grid:
          description: "the source"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        mapping:
          description: "resize covers the same rectangle; disc makes each row a spoke, clockwise from the right"
          type: "string"
          enum: ["resize", "disc"]
          x-default: "resize"
        rows:
          description: "of the output; if left out, in proportion to columns, or for a disc equal to it"
          type: "integer"
          minimum: 1
          maximum: 1048576
        columns:
          description: "of the output, likewise; a disc with neither is twice as wide as the source"
          type: "integer"
          minimum: 1
          maximum: 1048576
        method:
          description: "area keeps the mean, and is the one for shrinking; a disc takes only linear"
          type: "string"
          enum: ["nearest", "linear", "area"]
          x-default: "linear"
        fill: {"description": "the value outside the disc", "type": "number", "x-default": 0}
      required: ["grid"]
      additionalProperties: false
    ResampleOutput:
      type: "object"
      properties:
        grid:
          description: "the result: float32 if the grid came as that, and else float64"
          type: "array"
          items: {"type": "array", "items": {"type": "number"}}
          x-main: true
    SandpileInput:
      type: "object"
      properties:
        grid:
          description: "grains in each cell, at most 2^36 in all; those that cross an edge are lost"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "integer", "minimum": 0}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        grains:
          description: "in place of grid: this many on one cell of an empty, unbounded plane"
          type: "integer"
          minimum: 0
          maximum: 1073741824
        identity:
          description: "in place of grid: the identity of the sandpile group of rows by columns"
          type: "boolean"
          x-default: false
        rows: {"description": "of the identity", "type": "integer", "minimum": 1, "maximum": 16384}
        columns: {"description": "of the identity; as rows if left out", "type": "integer", "minimum": 1, "maximum": 16384}
        odometer:
          description: "also return how often each cell toppled; not with identity"
          type: "boolean"
          x-default: false
      additionalProperties: false
    SandpileForm:
      type: "object"
      properties:
        grid:
          description: "grains in each cell, at most 2^36 in all; those that cross an edge are lost"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        grains:
          description: "in place of grid: this many on one cell of an empty, unbounded plane"
          type: "integer"
          minimum: 0
          maximum: 1073741824
        identity:
          description: "in place of grid: the identity of the sandpile group of rows by columns"
          type: "boolean"
          x-default: false
        rows: {"description": "of the identity", "type": "integer", "minimum": 1, "maximum": 16384}
        columns: {"description": "of the identity; as rows if left out", "type": "integer", "minimum": 1, "maximum": 16384}
        odometer:
          description: "also return how often each cell toppled; not with identity"
          type: "boolean"
          x-default: false
      additionalProperties: false
    SandpileOutput:
      type: "object"
      properties:
        grid:
          description: "the stable heights, 0 to 3; for grains, the least square round the source that holds them all"
          type: "array"
          items: {"type": "array", "items": {"type": "integer"}}
          x-main: true
        topplings: {"description": "the odometer's sum; absent for the identity", "type": "integer"}
        odometer:
          description: "how often each cell toppled; only on request"
          type: "array"
          items: {"type": "array", "items": {"type": "integer"}}
    ScanInput:
      type: "object"
      properties:
        values:
          description: "one segment, or a segment in each row; in JSON, rows may differ in length"
          anyOf:
            - {"type": "array", "items": {"type": "number"}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        offsets:
          description: "cuts 1-D values into segments: from 0 to their number, never falling"
          anyOf: [{"type": "array", "items": {"type": "integer"}}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        op: {"description": "how values combine", "type": "string", "enum": ["sum", "min", "max"], "x-default": "sum"}
        mode:
          description: "a result for each segment; or for each value, of its segment so far, with or without it"
          type: "string"
          enum: ["reduce", "inclusive", "exclusive"]
          x-default: "reduce"
        reverse: {"description": "scan from each segment's end", "type": "boolean", "x-default": false}
        initial:
          description: "combined once into every result; if left out, a value that changes nothing"
          type: "number"
      required: ["values"]
      additionalProperties: false
    ScanForm:
      type: "object"
      properties:
        values:
          description: "one segment, or a segment in each row; in JSON, rows may differ in length"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        offsets:
          description: "cuts 1-D values into segments: from 0 to their number, never falling"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        op: {"description": "how values combine", "type": "string", "enum": ["sum", "min", "max"], "x-default": "sum"}
        mode:
          description: "a result for each segment; or for each value, of its segment so far, with or without it"
          type: "string"
          enum: ["reduce", "inclusive", "exclusive"]
          x-default: "reduce"
        reverse: {"description": "scan from each segment's end", "type": "boolean", "x-default": false}
        initial:
          description: "combined once into every result; if left out, a value that changes nothing"
          type: "number"
      required: ["values"]
      additionalProperties: false
    ScanOutput:
      type: "object"
      properties:
        values:
          description: "the results: int64 for an NPY of integers or booleans, and else float64"
          anyOf:
            - {"type": "array", "items": {"type": "number"}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
          x-main: true
        offsets:
          description: "where each row begins, if rows that differ in length were scanned"
          type: "array"
          items: {"type": "integer"}
    StencilInput:
      type: "object"
      properties:
        rule:
          description: "formulas of each cell and its neighbours, such as u' = laplacian(u), next u = u[0, 1] or m := sum(u)"
          type: "string"
          contentMediaType: "text/plain"
          x-href: true
        grid:
          description: "the start of the first field that evolves; in a rule with none, the grid called grid"
          anyOf:
            - {"type": "array", "items": {"type": ["number", "boolean"]}}
            - {"type": "array", "items": {"type": "array", "items": {"type": ["number", "boolean"]}}}
            -
              type: "array"
              items: {"type": "array", "items": {"type": "array", "items": {"type": ["number", "boolean"]}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        grids:
          description: "grids of one shape, by their names in the rule: starts of fields, coefficients and masks"
          anyOf:
            -
              type: "object"
              propertyNames: {"pattern": "^[A-Za-z_][A-Za-z0-9_]*$", "maxLength": 40}
              maxProperties: 256
              additionalProperties:
                anyOf:
                  - {"type": "array", "items": {"type": ["number", "boolean"]}}
                  - {"type": "array", "items": {"type": "array", "items": {"type": ["number", "boolean"]}}}
                  -
                    type: "array"
                    items: {"type": "array", "items": {"type": "array", "items": {"type": ["number", "boolean"]}}}
                  - {"$ref": "#/components/schemas/Href"}
            - {"$ref": "#/components/schemas/Href"}
          x-href: true
        shape:
          description: "the cells along each of 1 to 3 axes, which end with x; required if no grid is sent"
          anyOf:
            - {"type": "integer", "minimum": 1, "maximum": 536870912}
            - {"type": "array", "items": {"type": "integer", "minimum": 1, "maximum": 536870912}}
            - {"$ref": "#/components/schemas/Href"}
          x-href: true
        spacing:
          description: "the distance between cells"
          type: "number"
          minimum: 1.0e-100
          maximum: 1.0e+100
          x-default: 1
        mode:
          description: "what lies beyond the edge: reflect, mirror, nearest, wrap or constant, as in scipy.ndimage; one word, or one for each axis; left out, reflect"
          type: ["string", "array"]
          items: {"type": "string"}
        cval: {"description": "the value beyond the edge, for the mode constant", "type": "number", "x-default": 0}
        steps:
          description: "how many steps a rule of next takes"
          type: "integer"
          minimum: 0
          maximum: 1000000000000
          x-default: 1
        t_end:
          description: "the last time; required for a rule of rates, such as u' = laplacian(u)"
          type: "number"
          minimum: 1.0e-200
          maximum: 1.0e+200
        tolerance:
          description: "without dt, each field is right to 10 times this, as a share of the largest size that it reaches"
          type: "number"
          minimum: 1.0e-12
          maximum: 0.01
          x-default: 1.0e-04
        dt:
          description: "take Euler's steps of this length, in place of steps that are chosen"
          type: "number"
          minimum: 1.0e-200
          maximum: 1.0e+200
        frames:
          description: "keep so many states, evenly from the start to the end, both included"
          type: "integer"
          minimum: 0
          maximum: 1000000
          x-default: 0
        outputs:
          description: "names of fields and := grids; left out, the fields that evolve, or with none, every := that is no total"
          type: ["string", "array"]
          items: {"type": "string"}
        dtype:
          description: "of the results, and of each operation unless steps are chosen"
          type: "string"
          enum: ["float64", "float32"]
          x-default: "float64"
        seed: {"description": "for uniform and normal", "type": "integer", "minimum": 0, "x-default": 0}
      required: ["rule"]
      patternProperties:
        ^grids[.][A-Za-z_][A-Za-z0-9_]*$:
          description: "grids of one shape, by their names in the rule: starts of fields, coefficients and masks"
          anyOf:
            - {"type": "array", "items": {"type": ["number", "boolean"]}}
            - {"type": "array", "items": {"type": "array", "items": {"type": ["number", "boolean"]}}}
            -
              type: "array"
              items: {"type": "array", "items": {"type": "array", "items": {"type": ["number", "boolean"]}}}
            - {"$ref": "#/components/schemas/Href"}
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-group: "grids"
      additionalProperties: false
    StencilForm:
      type: "object"
      properties:
        rule:
          description: "formulas of each cell and its neighbours, such as u' = laplacian(u), next u = u[0, 1] or m := sum(u)"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          contentMediaType: "text/plain"
          x-href: true
        grid:
          description: "the start of the first field that evolves; in a rule with none, the grid called grid"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-main: true
        grids:
          description: "grids of one shape, by their names in the rule: starts of fields, coefficients and masks"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        shape:
          description: "the cells along each of 1 to 3 axes, which end with x; required if no grid is sent"
          anyOf: [{"type": "integer", "minimum": 1, "maximum": 536870912}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        spacing:
          description: "the distance between cells"
          type: "number"
          minimum: 1.0e-100
          maximum: 1.0e+100
          x-default: 1
        mode:
          description: "what lies beyond the edge: reflect, mirror, nearest, wrap or constant, as in scipy.ndimage; one word, or one for each axis; left out, reflect"
          type: "string"
        cval: {"description": "the value beyond the edge, for the mode constant", "type": "number", "x-default": 0}
        steps:
          description: "how many steps a rule of next takes"
          type: "integer"
          minimum: 0
          maximum: 1000000000000
          x-default: 1
        t_end:
          description: "the last time; required for a rule of rates, such as u' = laplacian(u)"
          type: "number"
          minimum: 1.0e-200
          maximum: 1.0e+200
        tolerance:
          description: "without dt, each field is right to 10 times this, as a share of the largest size that it reaches"
          type: "number"
          minimum: 1.0e-12
          maximum: 0.01
          x-default: 1.0e-04
        dt:
          description: "take Euler's steps of this length, in place of steps that are chosen"
          type: "number"
          minimum: 1.0e-200
          maximum: 1.0e+200
        frames:
          description: "keep so many states, evenly from the start to the end, both included"
          type: "integer"
          minimum: 0
          maximum: 1000000
          x-default: 0
        outputs:
          description: "names of fields and := grids; left out, the fields that evolve, or with none, every := that is no total"
          type: "string"
        dtype:
          description: "of the results, and of each operation unless steps are chosen"
          type: "string"
          enum: ["float64", "float32"]
          x-default: "float64"
        seed: {"description": "for uniform and normal", "type": "integer", "minimum": 0, "x-default": 0}
      required: ["rule"]
      patternProperties:
        ^grids[.][A-Za-z_][A-Za-z0-9_]*$:
          description: "grids of one shape, by their names in the rule: starts of fields, coefficients and masks"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "PNG", "media_types": ["image/png"], "endings": [".png"]}
            - {"name": "TIFF", "media_types": ["image/tiff"], "endings": [".tif", ".tiff"]}
          x-href: true
          x-group: "grids"
      additionalProperties: false
    StencilOutput:
      type: "object"
      properties:
        grid:
          description: "the first of outputs, at the end"
          anyOf:
            - {"type": "array", "items": {"type": "number"}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
          x-main: true
        totals:
          description: "a column for each total, and a row for each frame or else for the end; the main output if there is no grid"
          type: "object"
          properties:
            step: {"description": "how many steps had been taken", "type": "array", "items": {"type": ["integer", "null"]}}
            time:
              description: "the time; in a rule of next, the same as the step"
              type: "array"
              items: {"type": ["number", "null"]}
          additionalProperties:
            description: "numbers, under a name from the input"
            type: "array"
            items: {"type": ["number", "null"]}
          x-picture: true
        steps: {"description": "how many steps were taken", "type": "integer"}
      patternProperties:
        ^grids[.][A-Za-z_][A-Za-z0-9_]*$:
          description: "each of outputs, at the end"
          anyOf:
            - {"type": "array", "items": {"type": "number"}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
          x-group: "grids"
        ^frames[.][A-Za-z_][A-Za-z0-9_]*$:
          description: "each of outputs in every frame, along a first axis, if frames were asked for"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}
            - {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
            -
              type: "array"
              items: {"type": "array", "items": {"type": "array", "items": {"type": "array", "items": {"type": "number"}}}}
          x-group: "frames"
    TspInput:
      type: "object"
      properties:
        distances:
          description: "n by n, at least 0, with rows as origins; a missing cell, or 1e15 or more, forbids that way; the diagonal is ignored; required unless coordinates is given"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": ["number", "null"]}}}
            - {"type": "array", "items": {"type": "object"}}
            - {"type": "object"}
            - {"$ref": "#/components/schemas/Href"}
          x-columns:
            -
              name: "name"
              type: "string"
              description: "by default the first column, if it holds labels"
              required: false
              forms: [1, 2]
            -
              name: "lat"
              type: "number"
              description: "north of the equator"
              required: true
              spellings: ["latitude"]
              forms: [1]
              unit: "degrees"
            -
              name: "lon"
              type: "number"
              description: "east of Greenwich"
              required: true
              spellings: ["longitude", "lng", "long"]
              forms: [1]
              unit: "degrees"
            -
              name: "x"
              type: "number"
              description: "with the metric haversine, the longitude"
              required: true
              spellings: ["easting", "xcoord"]
              forms: [2]
            -
              name: "y"
              type: "number"
              description: "with the metric haversine, the latitude"
              required: true
              spellings: ["northing", "ycoord"]
              forms: [2]
            -
              name: "z"
              type: "number"
              description: "a third coordinate"
              required: false
              spellings: ["zcoord"]
              forms: [2]
            -
              name: "from"
              type: "string"
              description: "where a way begins"
              required: true
              spellings: ["origin", "source", "src", "start", "inputid"]
              forms: [3]
            -
              name: "to"
              type: "string"
              description: "where it ends"
              required: true
              spellings: ["destination", "dest", "dst", "target", "end"]
              forms: [3]
            -
              name: "distance"
              type: "number"
              description: "its length, which serves both ways unless the way back is listed too"
              required: true
              spellings: ["dist", "length", "cost", "weight", "duration", "time", "km", "miles", "minutes"]
              forms: [3]
          x-formats: [{"name": "TSPLIB", "media_types": ["text/plain"], "endings": [".tsp", ".atsp"]}]
          x-href: true
          x-main: true
        coordinates:
          description: "the places, n by 2 or n by 3; beside distances they give only the names and the map"
          anyOf:
            -
              type: "array"
              items: {"type": "array", "items": {"type": "number", "minimum": -1000000000000, "maximum": 1000000000000}}
            - {"type": "array", "items": {"type": "object"}}
            - {"type": "object"}
            - {"$ref": "#/components/schemas/Href"}
          x-columns:
            -
              name: "name"
              type: "string"
              description: "by default the first column, if it holds labels"
              required: false
              forms: [1, 2]
            -
              name: "lat"
              type: "number"
              description: "north of the equator"
              required: true
              spellings: ["latitude"]
              forms: [1]
              unit: "degrees"
            -
              name: "lon"
              type: "number"
              description: "east of Greenwich"
              required: true
              spellings: ["longitude", "lng", "long"]
              forms: [1]
              unit: "degrees"
            -
              name: "x"
              type: "number"
              description: "with the metric haversine, the longitude"
              required: true
              spellings: ["easting", "xcoord"]
              forms: [2]
            -
              name: "y"
              type: "number"
              description: "with the metric haversine, the latitude"
              required: true
              spellings: ["northing", "ycoord"]
              forms: [2]
            -
              name: "z"
              type: "number"
              description: "a third coordinate"
              required: false
              spellings: ["zcoord"]
              forms: [2]
          x-formats: [{"name": "TSPLIB", "media_types": ["text/plain"], "endings": [".tsp", ".atsp"]}]
          x-href: true
        metric:
          description: "the distance between coordinates; by default a TSPLIB file's own, haversine for latitudes, and else euclidean"
          type: "string"
          enum:
            - "euclidean"
            - "manhattan"
            - "chebyshev"
            - "haversine"
            - "euc_2d"
            - "euc_3d"
            - "man_2d"
            - "man_3d"
            - "max_2d"
            - "max_3d"
            - "ceil_2d"
            - "att"
            - "geo"
        start:
          description: "the first city, by name or counting from 0; by default any for a path, and 0 for a closed tour"
          anyOf: [{"type": "integer", "minimum": 0}, {"type": "string"}]
        end:
          description: "the last city of a path, likewise; by default any"
          anyOf: [{"type": "integer", "minimum": 0}, {"type": "string"}]
        closed:
          description: "whether the route returns to its first city; by default it does, unless end is given and is not start"
          type: "boolean"
        method:
          description: "heuristic improves a route and bounds it; exact then searches until it has a proof; auto is exact up to 30 cities, and above that searches within a budget"
          type: "string"
          enum: ["auto", "exact", "heuristic"]
          x-default: "auto"
        effort:
          description: "multiplies the budgets of work; by default 1, or unlimited with a time_limit unless the method is exact"
          type: "number"
          exclusiveMinimum: 0
          maximum: 1000000
        time_limit:
          description: "stop then, with the best route so far"
          type: "number"
          exclusiveMinimum: 0
          x-unit: "s"
        seed: {"description": "for the heuristic's random changes", "type": "integer", "minimum": 0, "x-default": 0}
      additionalProperties: false
    TspForm:
      type: "object"
      properties:
        distances:
          description: "n by n, at least 0, with rows as origins; a missing cell, or 1e15 or more, forbids that way; the diagonal is ignored; required unless coordinates is given"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats: [{"name": "TSPLIB", "media_types": ["text/plain"], "endings": [".tsp", ".atsp"]}]
          x-href: true
          x-main: true
        coordinates:
          description: "the places, n by 2 or n by 3; beside distances they give only the names and the map"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats: [{"name": "TSPLIB", "media_types": ["text/plain"], "endings": [".tsp", ".atsp"]}]
          x-href: true
        metric:
          description: "the distance between coordinates; by default a TSPLIB file's own, haversine for latitudes, and else euclidean"
          type: "string"
          enum:
            - "euclidean"
            - "manhattan"
            - "chebyshev"
            - "haversine"
            - "euc_2d"
            - "euc_3d"
            - "man_2d"
            - "man_3d"
            - "max_2d"
            - "max_3d"
            - "ceil_2d"
            - "att"
            - "geo"
        start:
          description: "the first city, by name or counting from 0; by default any for a path, and 0 for a closed tour"
          anyOf: [{"type": "integer", "minimum": 0}, {"type": "string"}]
        end:
          description: "the last city of a path, likewise; by default any"
          anyOf: [{"type": "integer", "minimum": 0}, {"type": "string"}]
        closed:
          description: "whether the route returns to its first city; by default it does, unless end is given and is not start"
          type: "boolean"
        method:
          description: "heuristic improves a route and bounds it; exact then searches until it has a proof; auto is exact up to 30 cities, and above that searches within a budget"
          type: "string"
          enum: ["auto", "exact", "heuristic"]
          x-default: "auto"
        effort:
          description: "multiplies the budgets of work; by default 1, or unlimited with a time_limit unless the method is exact"
          type: "number"
          exclusiveMinimum: 0
          maximum: 1000000
        time_limit:
          description: "stop then, with the best route so far"
          type: "number"
          exclusiveMinimum: 0
          x-unit: "s"
        seed: {"description": "for the heuristic's random changes", "type": "integer", "minimum": 0, "x-default": 0}
      additionalProperties: false
    TspOutput:
      type: "object"
      properties:
        tour:
          description: "each city once, in order, counting from 0"
          type: "array"
          items: {"type": "integer"}
          x-main: true
        length: {"description": "the route's length, with the way home if it is closed", "type": "number"}
        lower_bound: {"description": "no route is shorter", "type": "number"}
        gap: {"description": "length less lower_bound, over length", "type": "number"}
        optimal: {"description": "whether the route is proven shortest", "type": "boolean"}
        nodes: {"description": "search nodes or table states visited", "type": "integer"}
        timed_out: {"description": "whether time_limit ended the search before a proof", "type": "boolean"}
        metric: {"description": "how the input was read: a metric's name, or matrix", "type": "string"}
        names:
          description: "the cities' labels in the route's order, if the input had them"
          type: "array"
          items: {"type": "string"}
        stops:
          description: "a row for each city in the route's order, and for a closed tour the first again"
          type: "object"
          properties:
            order: {"description": "counting from 1", "type": "array", "items": {"type": ["integer", "null"]}}
            city:
              description: "its place in the input, counting from 0"
              type: "array"
              items: {"type": ["integer", "null"]}
            name: {"description": "if the input gave one", "type": "array", "items": {"type": ["string", "null"]}}
            leg: {"description": "the way from the row before", "type": "array", "items": {"type": ["number", "null"]}}
            distance: {"description": "the sum of the legs so far", "type": "array", "items": {"type": ["number", "null"]}}
            lat:
              description: "for places on the globe"
              type: "array"
              items: {"type": ["number", "null"]}
              x-unit: "degrees"
            lon:
              description: "for places on the globe"
              type: "array"
              items: {"type": ["number", "null"]}
              x-unit: "degrees"
            x: {"description": "for other places", "type": "array", "items": {"type": ["number", "null"]}}
            y: {"description": "for other places", "type": "array", "items": {"type": ["number", "null"]}}
            z: {"description": "for places in space", "type": "array", "items": {"type": ["number", "null"]}}
    VrpInput:
      type: "object"
      properties:
        stops:
          description: "a row for each depot and stop, in which a blank cell is the default, and which needs no coordinates beside a matrix; or a VRPLIB or Solomon file"
          anyOf: [{"type": "array", "items": {"type": "object"}}, {"type": "object"}, {"$ref": "#/components/schemas/Href"}]
          x-columns:
            -
              name: "name"
              type: "string"
              description: "by default the first column, if it holds labels"
              required: false
            -
              name: "lat"
              type: "number"
              description: "north of the equator"
              required: true
              spellings: ["latitude"]
              forms: [1]
              unit: "degrees"
            -
              name: "lon"
              type: "number"
              description: "east of Greenwich"
              required: true
              spellings: ["longitude", "lng", "long"]
              forms: [1]
              unit: "degrees"
            -
              name: "x"
              type: "number"
              description: "on a plane"
              required: true
              spellings: ["easting", "xcoord"]
              forms: [2]
            -
              name: "y"
              type: "number"
              description: "on a plane"
              required: true
              spellings: ["northing", "ycoord"]
              forms: [2]
            -
              name: "load"
              type: "number"
              description: "delivered from the vehicle's start, or from the stop that after names"
              required: false
              spellings: ["demand", "weight", "kg"]
              forms: [1, 2, 3]
            -
              name: "load_2"
              type: "number"
              description: "a second kind of load, such as volume"
              required: false
              spellings: ["demand_2", "weight_2"]
            -
              name: "load_3"
              type: "number"
              description: "a third kind"
              required: false
              spellings: ["demand_3", "weight_3"]
            -
              name: "pickup"
              type: "number"
              description: "collected, and carried to the vehicle's end"
              required: false
              spellings: ["pickup_load", "pickup_demand", "pickup_weight", "pickup_kg"]
            - {"name": "pickup_2", "type": "number", "description": "the same, of the second kind", "required": false}
            - {"name": "pickup_3", "type": "number", "description": "the same, of the third kind", "required": false}
            -
              name: "after"
              type: "string"
              description: "the name of the stop where the same vehicle collects this one's load, earlier"
              required: false
            -
              name: "service"
              type: "number"
              description: "the time spent there, as a number or as 0:20"
              required: false
              spellings: ["stop_time", "dwell_time"]
            -
              name: "earliest"
              type: "number"
              description: "when service may begin, as a number or a clock time such as 8:30; at a depot, when vehicles may leave"
              required: false
              spellings: ["from", "window_start", "ready_time", "opens", "tw_start"]
            -
              name: "latest"
              type: "number"
              description: "when service must have begun; at a depot, when vehicles must be back"
              required: false
              spellings: ["until", "window_end", "to", "due_time", "due_date", "deadline", "closes", "tw_end"]
            -
              name: "prize"
              type: "number"
              description: "makes the stop optional: leaving it out costs this"
              required: false
            -
              name: "skills"
              type: "string"
              description: "words, all of which its vehicle must have"
              required: false
              spellings: ["skill"]
          x-formats:
            - {"name": "VRPLIB", "media_types": ["text/plain"], "endings": [".vrp"]}
            - {"name": "Solomon", "media_types": ["text/plain"], "endings": [".txt"]}
          x-href: true
          x-main: true
        vehicles:
          description: "how many alike vehicles start and end at the first row of stops; by default as many as are useful"
          type: "integer"
          minimum: 1
        capacity:
          description: "the most load that each of those carries; by default there is no limit"
          type: "number"
          minimum: 0
        fleet:
          description: "in place of vehicles and capacity, a row for each kind of vehicle"
          anyOf: [{"type": "array", "items": {"type": "object"}}, {"type": "object"}, {"$ref": "#/components/schemas/Href"}]
          x-columns:
            -
              name: "name"
              type: "string"
              description: "by default the first column, if it holds labels; several are called NAME-1, NAME-2 and so on"
              required: false
            -
              name: "count"
              type: "number"
              description: "how many such vehicles there are; by default 1"
              required: false
              spellings: ["vehicles", "quantity", "number_of_vehicles"]
            -
              name: "start"
              type: "string"
              description: "the name of the row of stops that it leaves from; by default the first row"
              required: false
              spellings: ["depot", "depot_name"]
            -
              name: "end"
              type: "string"
              description: "the name of the row where it ends, or anywhere; by default its start"
              required: false
            -
              name: "capacity"
              type: "number"
              description: "the most load that it carries at once"
              required: false
              spellings: ["payload", "max_load", "max_weight"]
            - {"name": "capacity_2", "type": "number", "description": "the same, of the second kind", "required": false}
            - {"name": "capacity_3", "type": "number", "description": "the same, of the third kind", "required": false}
            -
              name: "skills"
              type: "string"
              description: "words that stops may ask for"
              required: false
              spellings: ["skill"]
            -
              name: "earliest"
              type: "number"
              description: "when its shift begins, as a number or a clock time such as 8:30"
              required: false
              spellings: ["from", "start_time", "shift_start"]
            -
              name: "latest"
              type: "number"
              description: "when its shift ends"
              required: false
              spellings: ["until", "end_time", "shift_end", "to"]
            -
              name: "max_duration"
              type: "number"
              description: "the longest time from leaving to returning"
              required: false
              spellings: ["maximum_duration", "max_time", "max_hours", "max_minutes"]
            -
              name: "max_distance"
              type: "number"
              description: "the longest route"
              required: false
              spellings: ["maximum_distance", "max_km", "max_miles"]
            -
              name: "max_stops"
              type: "number"
              description: "the most stops that it serves"
              required: false
              spellings: ["maximum_stops"]
            -
              name: "break_duration"
              type: "number"
              description: "of one break, which it takes only if its route goes on past break_latest"
              required: false
              spellings: ["break", "break_length", "break_minutes"]
            -
              name: "break_earliest"
              type: "number"
              description: "when the break may begin"
              required: false
              spellings: ["break_from", "break_start", "earliest_break"]
            -
              name: "break_latest"
              type: "number"
              description: "when the break must have begun"
              required: false
              spellings: ["break_until", "latest_break"]
            - {"name": "fixed_cost", "type": "number", "description": "if it is used; by default 0", "required": false}
            -
              name: "distance_cost"
              type: "number"
              description: "for each unit of distance; by default 1"
              required: false
              spellings: ["cost_per_km", "cost_per_mile"]
            -
              name: "time_cost"
              type: "number"
              description: "for each unit of its route's duration; by default 0"
              required: false
              spellings: ["cost_per_hour", "cost_per_minute"]
          x-href: true
        distances:
          description: "a matrix in the order of stops, with rows as origins; a missing cell, or 1e15 or more, forbids that way; a router's reply fills durations too; by default from the coordinates"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": ["number", "null"]}}}
            - {"type": "array", "items": {"type": "object"}}
            - {"type": "object"}
            - {"$ref": "#/components/schemas/Href"}
          x-columns:
            -
              name: "from"
              type: "string"
              description: "where a way begins"
              required: true
              spellings: ["origin", "source", "src", "start", "inputid"]
            -
              name: "to"
              type: "string"
              description: "where it ends"
              required: true
              spellings: ["destination", "dest", "dst", "target", "end"]
            -
              name: "distance"
              type: "number"
              description: "its length, which serves both ways unless the way back is listed too"
              required: true
              spellings: ["dist", "length", "km", "miles", "metres", "meters"]
          x-href: true
        durations:
          description: "likewise, the travel times, which serve as the distances too if there are none; by default from the distances and speed"
          anyOf:
            - {"type": "array", "items": {"type": "array", "items": {"type": ["number", "null"]}}}
            - {"type": "array", "items": {"type": "object"}}
            - {"type": "object"}
            - {"$ref": "#/components/schemas/Href"}
          x-columns:
            -
              name: "from"
              type: "string"
              description: "where a way begins"
              required: true
              spellings: ["origin", "source", "src", "start", "inputid"]
            -
              name: "to"
              type: "string"
              description: "where it ends"
              required: true
              spellings: ["destination", "dest", "dst", "target", "end"]
            -
              name: "duration"
              type: "number"
              description: "the time that it takes, which serves both ways unless the way back is listed too"
              required: true
              spellings: ["time", "minutes", "seconds"]
          x-href: true
        speed:
          description: "the distance for each unit of time, by default 1; with latitudes it is in km/h, times are minutes, and it is required if there are times and no durations"
          type: "number"
          minimum: 1.0e-06
          maximum: 1000000000000
        rounding:
          description: "of each distance from x and y; tenths cuts it down to one decimal; for a VRPLIB or Solomon file the default is tenths with time windows, and otherwise nearest"
          type: "string"
          enum: ["none", "nearest", "tenths"]
          x-default: "none"
        balance:
          description: "adds this much cost for each unit of the longest route's duration"
          type: "number"
          minimum: 0
          maximum: 1000000000000
          x-default: 0
        unserved:
          description: "if a required stop is left out, the job fails; with allow it serves as many as it can, and warns"
          type: "string"
          enum: ["fail", "allow"]
          x-default: "fail"
        effort:
          description: "multiplies the budget of work; by default 1, or unlimited with a time_limit"
          type: "number"
          exclusiveMinimum: 0
          maximum: 1000000
        time_limit:
          description: "stop then, with the best plan so far"
          type: "number"
          exclusiveMinimum: 0
          x-unit: "s"
        seed: {"description": "for the search's random changes", "type": "integer", "minimum": 0, "x-default": 0}
      required: ["stops"]
      additionalProperties: false
    VrpForm:
      type: "object"
      properties:
        stops:
          description: "a row for each depot and stop, in which a blank cell is the default, and which needs no coordinates beside a matrix; or a VRPLIB or Solomon file"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-formats:
            - {"name": "VRPLIB", "media_types": ["text/plain"], "endings": [".vrp"]}
            - {"name": "Solomon", "media_types": ["text/plain"], "endings": [".txt"]}
          x-href: true
          x-main: true
        vehicles:
          description: "how many alike vehicles start and end at the first row of stops; by default as many as are useful"
          type: "integer"
          minimum: 1
        capacity:
          description: "the most load that each of those carries; by default there is no limit"
          type: "number"
          minimum: 0
        fleet:
          description: "in place of vehicles and capacity, a row for each kind of vehicle"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        distances:
          description: "a matrix in the order of stops, with rows as origins; a missing cell, or 1e15 or more, forbids that way; a router's reply fills durations too; by default from the coordinates"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        durations:
          description: "likewise, the travel times, which serve as the distances too if there are none; by default from the distances and speed"
          anyOf: [{"type": "string", "format": "binary"}, {"$ref": "#/components/schemas/Href"}]
          x-href: true
        speed:
          description: "the distance for each unit of time, by default 1; with latitudes it is in km/h, times are minutes, and it is required if there are times and no durations"
          type: "number"
          minimum: 1.0e-06
          maximum: 1000000000000
        rounding:
          description: "of each distance from x and y; tenths cuts it down to one decimal; for a VRPLIB or Solomon file the default is tenths with time windows, and otherwise nearest"
          type: "string"
          enum: ["none", "nearest", "tenths"]
          x-default: "none"
        balance:
          description: "adds this much cost for each unit of the longest route's duration"
          type: "number"
          minimum: 0
          maximum: 1000000000000
          x-default: 0
        unserved:
          description: "if a required stop is left out, the job fails; with allow it serves as many as it can, and warns"
          type: "string"
          enum: ["fail", "allow"]
          x-default: "fail"
        effort:
          description: "multiplies the budget of work; by default 1, or unlimited with a time_limit"
          type: "number"
          exclusiveMinimum: 0
          maximum: 1000000
        time_limit:
          description: "stop then, with the best plan so far"
          type: "number"
          exclusiveMinimum: 0
          x-unit: "s"
        seed: {"description": "for the search's random changes", "type": "integer", "minimum": 0, "x-default": 0}
      required: ["stops"]
      additionalProperties: false
    VrpOutput:
      type: "object"
      properties:
        cost: {"description": "of all routes, with the prizes forgone and balance", "type": "number"}
        distance: {"description": "of all routes", "type": "number"}
        vehicles_used: {"description": "how many vehicles serve a stop", "type": "integer"}
        timed_out: {"description": "whether time_limit ended the search", "type": "boolean"}
        plan:
          description: "a row for each visit, depots included, by vehicle and in order"
          type: "object"
          properties:
            vehicle: {"description": "its name", "type": "array", "items": {"type": ["string", "null"]}}
            kind: {"description": "start, stop, break or end", "type": "array", "items": {"type": ["string", "null"]}}
            stop:
              description: "its row of stops, from 0; for a break, where it is taken"
              type: "array"
              items: {"type": ["integer", "null"]}
            name: {"description": "that row's name, if it has one", "type": "array", "items": {"type": ["string", "null"]}}
            arrival: {"description": "when the vehicle gets there", "type": "array", "items": {"type": ["number", "null"]}}
            begin:
              description: "when the service or the break begins"
              type: "array"
              items: {"type": ["number", "null"]}
            departure: {"description": "when the vehicle leaves", "type": "array", "items": {"type": ["number", "null"]}}
            load:
              description: "aboard on leaving; at the end, what is brought back"
              type: "array"
              items: {"type": ["number", "null"]}
            distance: {"description": "the vehicle's, so far", "type": "array", "items": {"type": ["number", "null"]}}
            clock:
              description: "begin as H:MM, if times came as clock times; 25:30 is 1:30 on the next day"
              type: "array"
              items: {"type": ["string", "null"]}
            lat:
              description: "for places on the globe"
              type: "array"
              items: {"type": ["number", "null"]}
              x-unit: "degrees"
            lon:
              description: "for places on the globe"
              type: "array"
              items: {"type": ["number", "null"]}
              x-unit: "degrees"
            x: {"description": "for other places", "type": "array", "items": {"type": ["number", "null"]}}
            y: {"description": "for other places", "type": "array", "items": {"type": ["number", "null"]}}
            load_2:
              description: "as load, if any stop has the second kind"
              type: "array"
              items: {"type": ["number", "null"]}
            load_3:
              description: "as load, if any stop has the third kind"
              type: "array"
              items: {"type": ["number", "null"]}
          x-main: true
          x-picture: true
        routes:
          description: "a row for each vehicle that is used"
          type: "object"
          properties:
            vehicle: {"description": "its name", "type": "array", "items": {"type": ["string", "null"]}}
            stops: {"description": "how many it serves", "type": "array", "items": {"type": ["integer", "null"]}}
            distance: {"description": "how far it goes", "type": "array", "items": {"type": ["number", "null"]}}
            duration: {"description": "from leaving to returning", "type": "array", "items": {"type": ["number", "null"]}}
            cost:
              description: "its fixed cost, and those of its distance and duration"
              type: "array"
              items: {"type": ["number", "null"]}
        unserved:
          description: "a row for each stop that is left out"
          type: "object"
          properties:
            stop: {"description": "its row of stops, from 0", "type": "array", "items": {"type": ["integer", "null"]}}
            name: {"description": "if it has one", "type": "array", "items": {"type": ["string", "null"]}}
            reason:
              description: "what rules it out even alone: capacity, time, skills or unreachable; if nothing does, prize for an optional stop and otherwise fleet"
              type: "array"
              items: {"type": ["string", "null"]}
    # end generated
